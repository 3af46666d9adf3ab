"""Importing this makes django-filter know the fields, as it knew the old ones."""

from typing import Any

import django_filters  # type: ignore[import-untyped]
from django.core.exceptions import ValidationError
from django.db import models

from ... import InvalidMuid
from .._keys import parse_key
from ._fields import EitherKeyField, EitherObjectIdField


def _validate_key(value: str) -> None:
    try:
        parse_key(value)
    except InvalidMuid as error:
        raise ValidationError(str(error), code="invalid") from None


def _filter_options(field: Any) -> dict[str, Any]:
    # An object_id of text may also hold the keys of other models, such as slugs.
    is_text = isinstance(field.old_field, models.CharField | models.TextField)
    return {} if is_text else {"validators": [_validate_key]}


_FILTER = {"filter_class": django_filters.CharFilter, "extra": _filter_options}
_DEFAULTS = {EitherKeyField: _FILTER, EitherObjectIdField: _FILTER}

django_filters.FilterSet.FILTER_DEFAULTS.update(_DEFAULTS)

# Where Django REST framework is installed, its FilterSet has a copy of that table.
if _rest := getattr(django_filters, "rest_framework", None):
    _rest.FilterSet.FILTER_DEFAULTS.update(_DEFAULTS)
