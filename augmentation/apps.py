from django.apps import AppConfig
from django.db.models.signals import post_migrate


class AugmentationConfig(AppConfig):
    name = "augmentation"

    def ready(self) -> None:
        from augmentation.services.prompts import create_prompts

        post_migrate.connect(create_prompts, sender=self)
