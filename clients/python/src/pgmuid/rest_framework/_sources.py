"""What a serializer's field reads from its model."""

from dataclasses import dataclass
from typing import Any

from rest_framework import serializers

_COLLECTIONS = (
    serializers.ListSerializer,
    serializers.ListField,
    serializers.DictField,
)


@dataclass(frozen=True)
class Source:
    """With neither member, the value is computed, as by a method or a property."""

    column: Any = None  # the model field whose stored value it is
    model: Any = None  # the model whose objects it gives


def _step(model: Any, attribute: str) -> Source:
    if attribute == "pk":
        return Source(column=model._meta.pk)
    for field in model._meta.get_fields():
        is_reverse = field.auto_created and not field.concrete
        if attribute == (field.get_accessor_name() if is_reverse else field.name):
            return (
                Source(model=field.related_model)
                if field.is_relation
                else Source(column=field)
            )
        if attribute == getattr(field, "attname", None):
            return Source(column=field)
    return Source()


def source_of(model: Any, attributes: list[str]) -> Source:
    source = Source(model=model)
    for attribute in attributes:
        source = _step(source.model, attribute) if source.model else Source()
    return source


def is_generic_key(column: Any) -> bool:
    """Whether this is the object_id of a generic foreign key."""
    others = column.model._meta.private_fields
    return any(getattr(other, "fk_field", None) == column.name for other in others)


def member_of(field: Any) -> Any:
    """The field for one item of a collection, or else the field itself."""
    if isinstance(field, serializers.ManyRelatedField):
        return field.child_relation
    return member_of(field.child) if isinstance(field, _COLLECTIONS) else field
