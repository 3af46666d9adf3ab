"""muid for django-filter.

Importing this makes a FilterSet use the filter below for each MuidField.
"""

import django_filters  # type: ignore[import-untyped]

from ..django import MuidField
from ..django._field import FormField

__all__ = ["MuidFilter"]


# Not a CharFilter, which drf-spectacular would describe without the pattern.
class MuidFilter(django_filters.Filter):  # type: ignore[misc]
    """A filter whose value must be an id."""

    field_class = FormField


django_filters.FilterSet.FILTER_DEFAULTS[MuidField] = {"filter_class": MuidFilter}

# Where Django REST framework is installed, its FilterSet has a copy of that table.
if _rest := getattr(django_filters, "rest_framework", None):
    _rest.FilterSet.FILTER_DEFAULTS[MuidField] = {"filter_class": MuidFilter}
