"""Public ids in Django: a model's kind of id, and URL converters."""

from django.apps import apps
from django.core.exceptions import ValidationError
from django.http import Http404
from django.urls import register_converter

from .. import InvalidMuid, Kind
from .._public import parse_once
from ._kinds import kind_of

__all__ = ["PublicIdConverter", "kind_of", "register_kind"]


class _WrongId(Http404, ValidationError):
    """A 404 for a request's own path, and bad input where a field resolves a link."""

    def __init__(self, message: str) -> None:
        ValidationError.__init__(self, message, code="invalid")

    def __str__(self) -> str:
        return str(self.message)


class PublicIdConverter:
    """Gives a view the plain id, and reverse() the public one."""

    kind: Kind

    # Takes an id of any kind or form, so that the 404 can say what was expected.
    regex = "[a-z_]{1,63}_(?:[0-9A-Za-z]{22}|[0-9A-Za-z]{16})"

    def to_python(self, value: str) -> str:
        try:
            return parse_once(self.kind, value)
        except InvalidMuid as error:
            raise _WrongId(str(error)) from None

    def to_url(self, value: str) -> str:
        # A serializer's link does not know whether its route has a converter.
        return value if self.kind.is_valid(value) else self.kind.format(value)


def register_kind(kind: Kind, name: str) -> None:
    """Let a path() take ids of this kind as <name:argument>."""
    converter = type("PublicIdConverter", (PublicIdConverter,), {"kind": kind})
    register_converter(converter, name)
    if apps.is_installed("drf_spectacular"):
        from drf_spectacular.settings import spectacular_settings

        # It would show the converter's expression, which takes every kind.
        overrides = spectacular_settings.PATH_CONVERTER_OVERRIDES
        overrides.setdefault(name, kind.json_schema())
