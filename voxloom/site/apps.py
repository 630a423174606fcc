from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "voxloom.site"
    label = "voxloom"
