"""muid for Django REST framework.

Importing this makes a ModelSerializer use the field below for each MuidField.
"""

from typing import Any

from django.core.exceptions import ImproperlyConfigured
from rest_framework import serializers

from .. import InvalidMuid, parse
from ..django import MuidField as _ModelField
from ..django._kinds import given_kind
from ..django._wrapping import Method, wrap
from ._sources import member_of, source_of

__all__ = ["MuidField"]


class MuidField(serializers.CharField):
    """A string that must be an id.  Nothing is trimmed or converted."""

    def to_internal_value(self, data: Any) -> str:
        try:
            return parse(data)
        except InvalidMuid as error:
            raise serializers.ValidationError(str(error), code="invalid") from None


serializers.ModelSerializer.serializer_field_mapping[_ModelField] = MuidField

_FIELDS_FOR_KEYS = (
    MuidField,
    serializers.PrimaryKeyRelatedField,
    serializers.ReadOnlyField,
)


def _shows_plain_ids(model: Any, name: str, field: Any) -> bool:
    if not isinstance(member_of(field), _FIELDS_FOR_KEYS):
        return False
    source = source_of(model, (field.source or name).split("."))
    column = source.model._meta.pk if source.model else source.column
    return column is not None and given_kind(column) is not None


@wrap(serializers.ModelSerializer, "get_fields")
def _refuse_plain_ids(serializer: Any, original: Method) -> Any:
    fields = original(serializer)
    if getattr(serializer, "shows_public_ids", False):
        return fields
    for name in fields.keys() - serializer._declared_fields.keys():
        if _shows_plain_ids(serializer.Meta.model, name, fields[name]):
            raise ImproperlyConfigured(
                f'The field "{name}" of {type(serializer).__name__} would show plain'
                " ids of a model that has an id_kind. Derive that class from"
                " PublicModelSerializer, or declare the field yourself if its readers"
                " are to see plain ids."
            )
    return fields
