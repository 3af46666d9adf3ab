"""Finds plain ids in what a serializer's own code has computed."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db.models import QuerySet
from django.utils.functional import Promise

from ..django._names import owner_of_plain_id, with_public_ids


def map_texts(change: Callable[[str], str], value: Any) -> Any:
    """Copy a value, with a change to each text that a renderer would write."""
    if isinstance(value, Promise):  # such as a lazy translation
        return change(str(value))
    if isinstance(value, str):
        return change(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return value
    if isinstance(value, Mapping):
        return {
            map_texts(change, key): map_texts(change, item)
            for key, item in value.items()
        }
    if isinstance(value, Sequence | Set | ValuesView | QuerySet | Iterator):
        return [map_texts(change, item) for item in value]
    return value


def texts_in(value: Any) -> Iterator[str]:
    """The texts in the output of fields, which is made of lists and dicts."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def without_plain_ids(
    value: Any, instance: Any, author: str, trusted: Set[str] = frozenset()
) -> Any:
    """Make public the ids of this object and its relations; refuse any other."""

    def made_public(text: str) -> str:
        if text in trusted:
            return text
        text = with_public_ids(text, instance)
        if owner := owner_of_plain_id(text):
            raise ImproperlyConfigured(
                f"{author} would show a plain id of {owner._meta.label}."
                " Write it with that model's id_kind.format()."
            )
        return text

    return map_texts(made_public, value)
