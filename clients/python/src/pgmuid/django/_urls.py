"""The converter for URLs."""

from django.urls import register_converter

from .. import parse
from .._schema import PATTERN


class MuidConverter:
    """<muid:name> in a path().  Anything but a valid id gives a 404."""

    regex = PATTERN

    def to_python(self, value: str) -> str:
        return parse(value)

    def to_url(self, value: str) -> str:
        return parse(value)


register_converter(MuidConverter, "muid")
