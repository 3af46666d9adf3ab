"""Loads the adapters for those other apps that a project has."""

from importlib import import_module
from importlib.metadata import distributions

from django.apps import AppConfig, apps

# Each has an adapter of the same name.
_ADAPTED_APPS = ("rest_framework", "drf_spectacular", "django_filters")


class MuidConfig(AppConfig):
    name = "pgmuid.django"

    def ready(self) -> None:
        for app in _ADAPTED_APPS:
            if apps.is_installed(app):
                import_module(f"pgmuid.{app}")
        if apps.is_installed("django.contrib.admin"):
            import_module("pgmuid.django._admin")
        # Django Ninja need not be an app, and a build tool has a module of its name.
        if any(distributions(name="django-ninja")):
            import_module("pgmuid.ninja")
