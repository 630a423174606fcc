from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "voxloom.jobs"
    verbose_name = "Jobs"
