"""The kind of id that a model's field holds."""

from typing import Any

from django.core.exceptions import FieldDoesNotExist, ImproperlyConfigured
from django.db import models
from django.db.models.constants import LOOKUP_SEP

from .. import Kind


class HoldsIds:
    """A base of MuidField, which itself asks this module for its kind."""

    primary_key: bool
    model: Any


def kind_of(model: type[models.Model], name: str = "pk") -> Kind | None:
    """Return the kind of the ids in a model's field, or None if it holds no muid.

    A model's attribute id_kind is the kind of its key, and of relations to it.
    A muid without a kind is an error, so that it is never shown plain by mistake.
    The name may be a path as filter() takes it, such as customer__name__iexact.
    """
    first, _, rest = name.partition(LOOKUP_SEP)
    field: Any = model._meta.pk if first == "pk" else model._meta.get_field(first)
    if rest and field.is_relation:
        return kind_of(field.related_model, rest)
    return kind_of_field(field)


def kind_of_field(field: Any) -> Kind | None:
    """The same for a field, or for the reverse side of a relation."""
    field = _final_target(field)
    if not holds_ids(field):
        return None
    if not (isinstance(field, HoldsIds) and field.primary_key):
        raise ImproperlyConfigured(
            f"{field} holds ids but is not a model's own id, so its kind is unknown."
            " Leave it out, or declare a field for it that names the kind."
        )
    kind = kind_of_model(field.model)
    if kind is None:
        raise ImproperlyConfigured(
            f"{field.model._meta.label} has no public ids."
            " Set its id_kind to a Prefixed or a Sealed."
        )
    return kind


def _final_target(field: Any) -> Any:
    while field.is_relation and field.related_model is not None:
        field = field.target_field if field.concrete else field.related_model._meta.pk
    return field


def holds_ids(field: Any) -> bool:
    field = _final_target(field)
    if isinstance(field, models.CompositePrimaryKey):
        return any(holds_ids(part) for part in field.fields)
    if isinstance(field, models.GeneratedField):
        return holds_ids(field.output_field)
    if hasattr(field, "base_field"):  # an array
        return holds_ids(field.base_field)
    return isinstance(field, HoldsIds)


def given_kind(field: Any) -> Kind | None:
    """Return the kind of a key or a relation if its model has one, and never raise."""
    key = _final_target(field)
    if not isinstance(key, HoldsIds) or not key.primary_key:
        return None
    return kind_of_model(getattr(key, "model", None))


def given_kind_at(model: Any, path: str) -> Kind | None:
    """The same for a path as filter() takes it, with or without a lookup."""
    field = None
    for name in path.split(LOOKUP_SEP):
        if model is None:
            break
        try:
            field = model._meta.pk if name == "pk" else model._meta.get_field(name)
        except FieldDoesNotExist:
            break
        model = field.related_model
    return field and given_kind(field)


def kind_of_model(model: Any) -> Kind | None:
    kind = getattr(model, "id_kind", None)
    return kind if isinstance(kind, Kind) else None
