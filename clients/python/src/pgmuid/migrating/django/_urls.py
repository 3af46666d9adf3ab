"""The converter for URLs."""

from django.urls import register_converter

from .._keys import parse_key


class EitherKeyConverter:
    """<either_key:name> in a path().  What can be no key gives a 404."""

    regex = "[0-9A-Za-z-]+"

    def to_python(self, value: str) -> str:
        return parse_key(value)

    def to_url(self, value: object) -> str:
        return parse_key(value)


register_converter(EitherKeyConverter, "either_key")
