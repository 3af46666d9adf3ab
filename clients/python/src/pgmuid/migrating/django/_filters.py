"""Makes django-filter know the fields, as it knew the old ones."""

from typing import Any

import django_filters  # type: ignore[import-untyped]
from django.core.exceptions import ValidationError
from django.db import models

from ... import InvalidMuid
from ...django_filters import _set_default_filter
from .._keys import parse_key


def _validate_key(value: str) -> None:
    try:
        parse_key(value)
    except InvalidMuid as error:
        raise ValidationError(str(error), code="invalid") from None


def _filter_options(field: Any) -> dict[str, Any]:
    # An object_id of text may also hold the keys of other models, such as slugs.
    is_text = isinstance(field.old_field, models.CharField | models.TextField)
    return {} if is_text else {"validators": [_validate_key]}


def set_default_filter(field_class: type) -> None:
    default = {"filter_class": django_filters.CharFilter, "extra": _filter_options}
    _set_default_filter(field_class, default)
