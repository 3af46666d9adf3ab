"""muid for django-filter.

Importing this makes a FilterSet use the filter below for each MuidField.
"""

from typing import Any

import django_filters  # type: ignore[import-untyped]

from ..django import MuidField
from ..django._field import FormField
from ..django._kinds import given_kind_at

__all__ = ["MuidFilter"]


# Not a CharFilter, which drf-spectacular would describe without the pattern.
class MuidFilter(django_filters.Filter):  # type: ignore[misc]
    """A filter whose value must be an id, and a public one if its model has a kind."""

    field_class = FormField

    @property
    def field(self) -> Any:
        # A FilterSet gives its filters their model.
        model = getattr(self, "model", None)
        self.extra["kind"] = given_kind_at(model, self.field_name or "")
        return super().field


def _set_default_filter(field_class: type, default: dict[str, Any]) -> None:
    django_filters.FilterSet.FILTER_DEFAULTS[field_class] = default
    # Where Django REST framework is installed, its FilterSet has a copy of that table.
    if rest := getattr(django_filters, "rest_framework", None):
        rest.FilterSet.FILTER_DEFAULTS[field_class] = default


_set_default_filter(MuidField, {"filter_class": MuidFilter})
