"""muid for Django REST framework.

Importing this makes a ModelSerializer use the field below for each MuidField.
"""

from typing import Any

from django.core.exceptions import ImproperlyConfigured
from rest_framework import serializers

from .. import InvalidMuid, Kind, parse
from ..django import MuidField as _ModelField
from ..django._kinds import given_kind, given_kind_at
from ..django._wrapping import Method, wrap
from ._links import watch_link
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


def _kind_in(model: Any, name: str, field: Any) -> Kind | None:
    """The kind of the ids that an unbound field would show, if it shows ids."""
    attributes = [] if field.source == "*" else (field.source or name).split(".")
    source = source_of(model, attributes)
    if source.model:
        lookup = getattr(member_of(field), "lookup_field", "pk")
        return given_kind_at(source.model, lookup)
    return source.column and given_kind(source.column)


@wrap(serializers.ModelSerializer, "get_fields")
def _refuse_plain_ids(serializer: Any, original: Method) -> Any:
    fields = original(serializer)
    if getattr(serializer, "shows_public_ids", False):
        return fields
    for name, field in fields.items():
        member = member_of(field)
        is_declared = name in serializer._declared_fields
        is_link = isinstance(member, serializers.HyperlinkedRelatedField)
        is_chosen_key = isinstance(member, _FIELDS_FOR_KEYS) and not is_declared
        if not (is_link or is_chosen_key):
            continue
        kind = _kind_in(serializer.Meta.model, name, field)
        if kind is None:
            continue
        author = f'The field "{name}" of {type(serializer).__name__}'
        if is_link:
            watch_link(member, kind, author, is_declared=is_declared)
        else:
            raise ImproperlyConfigured(
                f"{author} would show plain ids of a model that has an id_kind."
                " Derive that class from PublicModelSerializer, or declare the field"
                " yourself if its readers are to see plain ids."
            )
    return fields
