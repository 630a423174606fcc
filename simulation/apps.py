from django.apps import AppConfig
from django.db.models.signals import post_migrate


class SimulationConfig(AppConfig):
    name = "simulation"

    def ready(self) -> None:
        from simulation.services.profiles import create_default_profile

        post_migrate.connect(create_default_profile, sender=self)
