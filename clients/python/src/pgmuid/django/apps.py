"""Loads the adapters for those other apps that a project has."""

from importlib import import_module

from django.apps import AppConfig, apps

# Each has an adapter of the same name.
_ADAPTED_APPS = ("rest_framework", "drf_spectacular", "django_filters")


class MuidConfig(AppConfig):
    name = "pgmuid.django"

    def ready(self) -> None:
        for app in _ADAPTED_APPS:
            if apps.is_installed(app):
                import_module(f"pgmuid.{app}")
