"""Finds plain ids in text that an application has made, such as an object's name."""

import re
from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.db import models

from .. import Kind, is_valid
from .._schema import PATTERN
from ._kinds import given_kind

_WORD = re.compile(f"(?<![0-9A-Za-z]){PATTERN}(?![0-9A-Za-z])")


def _ids_in(text: str) -> set[str]:
    return set(filter(is_valid, _WORD.findall(text)))


def _objects_near(source: Any, seen: set[int]) -> Iterator[models.Model]:
    """The object, and all that are loaded with it.  A source may be validated data."""
    if id(source) in seen:
        return
    seen.add(id(source))
    neighbours: list[Any] = []
    if isinstance(source, models.Model):
        yield source
        neighbours += source._state.fields_cache.values()
    elif isinstance(source, dict):
        neighbours += source.values()
    for neighbour in neighbours:
        yield from _objects_near(neighbour, seen)


def _kinds_near(source: Any) -> dict[str, Kind]:
    return {
        vars(instance).get(field.attname, ""): kind
        for instance in _objects_near(source, set())
        for field in instance._meta.concrete_fields
        if (kind := given_kind(field))
    }


def with_public_ids(text: str, source: Any) -> str:
    """Replace the plain ids of an object and its relations in a text about it."""
    ids = _ids_in(text)
    kinds = _kinds_near(source) if ids else {}
    for plain in ids & kinds.keys():
        public = kinds[plain].format(plain)
        # A prefixed id contains the plain one.
        text = text.replace(public, plain).replace(plain, public)
    return text


def owner_of_plain_id(text: str) -> type[models.Model] | None:
    """Return a model with public ids whose plain id is in this text, if there is one.

    Other text can pass the checksum too, so only the database can tell.
    """
    ids = _ids_in(text)
    if not ids:
        return None
    kinds = {
        model: kind
        for model in apps.get_models()
        if (kind := given_kind(model._meta.pk))
    }
    plain = [
        id for id in ids if not any(kind.format(id) in text for kind in kinds.values())
    ]
    owners = (
        model for model in kinds if model._base_manager.filter(pk__in=plain).exists()
    )
    return next(owners, None)
