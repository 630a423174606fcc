from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class SiteConfig(AppConfig):
    name = "voxloom.site"
    label = "voxloom"

    def ready(self) -> None:
        from voxloom.site.groups import create_groups

        # Each app's permissions are made in turn, and this is the last that has any.
        post_migrate.connect(create_groups, sender=apps.get_app_config("simulation"))
