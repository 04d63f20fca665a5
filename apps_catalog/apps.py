from django.apps import AppConfig


class CatalogConfig(AppConfig):
    name = "apps_catalog"
    verbose_name = "App catalog"
