"""Public ids in Django: a model's kind of id, and URL converters."""

from typing import Any

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.db.models.constants import LOOKUP_SEP
from django.http import Http404
from django.urls import register_converter

from .. import InvalidMuid, Kind
from ._field import MuidField

__all__ = ["PublicIdConverter", "kind_of", "register_kind"]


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
    if not _holds_ids(field):
        return None
    if not (isinstance(field, MuidField) and field.primary_key):
        raise ImproperlyConfigured(
            f"{field} holds ids but is not a model's own id, so its kind is unknown."
            " Leave it out, or declare a field for it that names the kind."
        )
    kind = getattr(field.model, "id_kind", None)
    if not isinstance(kind, Kind):
        raise ImproperlyConfigured(
            f"{field.model._meta.label} has no public ids."
            " Set its id_kind to a Prefixed or a Sealed."
        )
    return kind


def _final_target(field: Any) -> Any:
    while field.is_relation and field.related_model is not None:
        field = field.target_field if field.concrete else field.related_model._meta.pk
    return field


def _holds_ids(field: Any) -> bool:
    if isinstance(field, models.CompositePrimaryKey):
        return any(_holds_ids(_final_target(part)) for part in field.fields)
    if isinstance(field, models.GeneratedField):
        return _holds_ids(field.output_field)
    if hasattr(field, "base_field"):  # an array
        return _holds_ids(field.base_field)
    return isinstance(field, MuidField)


class PublicIdConverter:
    """Gives a view the plain id, and reverse() the public one."""

    kind: Kind

    # Takes an id of any kind or form, so that the 404 can say what was expected.
    regex = "[a-z_]{1,63}_(?:[0-9A-Za-z]{22}|[0-9A-Za-z]{16})"

    def to_python(self, value: str) -> str:
        try:
            return self.kind.parse(value)
        except InvalidMuid as error:
            raise Http404(str(error)) from None

    def to_url(self, value: str) -> str:
        return self.kind.format(value)


def register_kind(kind: Kind, name: str) -> None:
    """Let a path() take ids of this kind as <name:argument>."""
    converter = type("PublicIdConverter", (PublicIdConverter,), {"kind": kind})
    register_converter(converter, name)
    if apps.is_installed("drf_spectacular"):
        from drf_spectacular.settings import spectacular_settings

        # It would show the converter's expression, which takes every kind.
        overrides = spectacular_settings.PATH_CONVERTER_OVERRIDES
        overrides.setdefault(name, kind.json_schema())
