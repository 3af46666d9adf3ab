"""Makes a bound field show and take public ids, or refuses it.

A field keeps its arguments and its own class's behaviour, since the public class is
only put in front of that one.
"""

from functools import cache
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db import models
from rest_framework import serializers
from rest_framework.relations import Hyperlink

from .. import Kind
from ..django._kinds import given_kind, holds_ids, kind_of_field
from ..django._names import with_public_ids
from . import MuidField
from ._fields import (
    PublicHyperlinkedIdentityField,
    PublicHyperlinkedRelatedField,
    PublicIdField,
    PublicRelatedField,
)
from ._sources import Source, is_generic_key, source_of

# Fields whose handling of a key is known.  The first that a field derives from counts.
_PUBLIC_FIELDS = {
    MuidField: PublicIdField,
    serializers.CharField: PublicIdField,
    serializers.ReadOnlyField: PublicIdField,
    serializers.PrimaryKeyRelatedField: PublicRelatedField,
    serializers.SlugRelatedField: PublicRelatedField,
    serializers.HyperlinkedIdentityField: PublicHyperlinkedIdentityField,
    serializers.HyperlinkedRelatedField: PublicHyperlinkedRelatedField,
}
_CONVERTING_METHODS = (
    "to_representation",
    "to_internal_value",
    "get_url",
    "get_object",
)


class _NamedRelation:
    """Any other relation, which may show its objects by a name that has their key."""

    def display_value(self, instance: Any) -> str:
        text = super().display_value(instance)  # type: ignore[misc]
        return with_public_ids(text, instance)

    def to_representation(self, value: Any) -> Any:
        shown = super().to_representation(value)  # type: ignore[misc]
        if isinstance(shown, Hyperlink):
            # The admin renderer shows the object behind a link by its name.
            return Hyperlink(with_public_ids(shown, value), self.display_value(value))
        return with_public_ids(shown, value) if isinstance(shown, str) else shown


@cache
def _joined(front: type, own: type) -> type:
    if issubclass(front, own):
        return front
    members = {"__module__": own.__module__, "__doc__": own.__doc__}
    return type(own.__name__, (front, own), members)


def put_in_front(front: type, field: Any) -> None:
    if not isinstance(field, front):
        own: type = type(field)
        field.__class__ = _joined(front, own)


def _public_class(field: Any) -> type | None:
    """There is none for a field that converts its values in a way of its own."""
    if getattr(field, "pk_field", None) is not None:
        return None
    if getattr(field, "slug_field", "pk") not in ("pk", "id"):
        return None
    for known, public in _PUBLIC_FIELDS.items():
        if isinstance(field, known):
            is_unchanged = all(
                getattr(type(field), name, None) is getattr(known, name, None)
                for name in _CONVERTING_METHODS
            )
            return public if is_unchanged else None
    return None


def _key_of_relation(field: Any, source: Source) -> Any:
    """Return the model field by which a related field names its objects, if known."""
    model = source.model or (source.column and source.column.related_model)
    model = getattr(field.queryset, "model", model)
    # A field's own get_queryset() may need a request, so it is the last resort.
    if model is None and not field.read_only:
        model = getattr(field.get_queryset(), "model", None)
    if isinstance(field, serializers.StringRelatedField):
        return None
    name = getattr(field, "slug_field", None) or getattr(field, "lookup_field", "pk")
    return source_of(model, name.split("__")).column


def _refusal(field: Any, name: str, cause: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f'The field "{name}", a {type(field).__name__}, {cause}. Leave it out,'
        " or declare it as a PublicIdField, a PublicRelatedField or a"
        " PublicHyperlinkedRelatedField."
    )


def make_public(field: Any, name: str, source: Source, *, is_declared: bool) -> bool:
    """Convert the field if it shows ids, and return whether its output is then safe.

    The output of any other field must be searched for plain ids.
    """
    if isinstance(
        field, PublicIdField | PublicRelatedField | PublicHyperlinkedRelatedField
    ):
        return True
    if isinstance(field, serializers.HiddenField):
        return True

    is_relation = isinstance(field, serializers.RelatedField)
    column = _key_of_relation(field, source) if is_relation else source.column
    kind: Kind | None = None
    if column is not None:
        if is_generic_key(column) and not isinstance(column, models.IntegerField):
            raise _refusal(field, name, "holds the plain ids of any model")
        # A field that we chose must never show a muid whose kind is unknown.
        kind = given_kind(column) if is_declared else kind_of_field(column)

    public_class = _public_class(field)
    if kind is not None and public_class is not None:
        put_in_front(public_class, field)
        field.kind = kind
        return True
    if kind is not None and not field.read_only:
        raise _refusal(field, name, "would take plain ids")
    if is_relation:
        put_in_front(_NamedRelation, field)
    if column is None or kind is not None:
        return False  # It is computed, or reads an id in a way of its own.
    # A muid that is neither a key nor a relation may be the id of any model.
    is_loose_id = holds_ids(column) and not (column.primary_key or column.is_relation)
    return not is_loose_id or isinstance(field, MuidField)
