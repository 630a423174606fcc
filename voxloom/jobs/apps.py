from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "voxloom.jobs"
    verbose_name = "Jobs"

    def ready(self) -> None:
        from voxloom.jobs import bulk  # noqa: F401  It registers a lookup.
