"""Gives a statement the kind of key that its tables have at that moment.

Nothing is remembered between statements, since no process is told of a switch.
"""

import re
from collections.abc import Callable, Collection, Iterator
from datetime import datetime, timezone
from typing import Any
from uuid import UUID

from .. import InvalidMuid, is_valid, min_at
from ._names import Column, Query, identifier, is_muid_type, literal

_INTEGER = "-?[0-9]{1,19}"
_UUID = "[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}"
_INTEGER_BITS = {"smallint": 16, "integer": 32, "bigint": 64}

# What to look for in place of a key that no row has.  A null would not do, as it
# makes NOT IN match nothing.  They come first, so that "id > 0" still finds all rows.
_NO_MUID = min_at(datetime(1970, 1, 1, tzinfo=timezone.utc))
_NO_UUID = str(UUID(int=0))
_NO_INTEGER = str(-(2**15))


def parse_key(value: object) -> str:
    """Return the text of an integer, a UUID or a muid, as PostgreSQL writes it."""
    text = str(value)
    if re.fullmatch(_INTEGER, text):
        return str(int(text))
    if re.fullmatch(_UUID, text):
        return str(UUID(text))
    if is_valid(text):
        return text
    raise InvalidMuid(f"{text[:40]!r} is neither a muid nor an integer or a UUID")


def is_muid(key: str) -> bool:
    return not key.isdigit() and is_valid(key)


class Key(str):
    """An old key or a muid that knows its table, wherever a statement uses it."""

    column: Column
    is_sought: bool  # as opposed to stored

    def __new__(cls, text: str, column: Column, is_sought: bool = False) -> "Key":
        key = super().__new__(cls, text)
        key.column = column
        key.is_sought = is_sought
        return key

    def __reduce__(self) -> tuple[Any, ...]:
        # A cache or a queue may be read by another version of the application.
        return str, (str(self),)


def _fits(key: str, type_name: str) -> bool:
    if is_muid_type(type_name):
        return is_muid(key)
    if type_name == "uuid":
        return re.fullmatch(_UUID, key) is not None
    if type_name not in _INTEGER_BITS:
        raise TypeError(f"an old key must be an integer or a uuid, not {type_name}")
    limit = 1 << (_INTEGER_BITS[type_name] - 1)
    return re.fullmatch(_INTEGER, key) is not None and -limit <= int(key) < limit


def _no_key(type_name: str) -> str:
    if is_muid_type(type_name):
        return _NO_MUID
    return _NO_UUID if type_name == "uuid" else _NO_INTEGER


def other_keys(
    query: Query, column: Column, held_type: str, keys: Collection[str]
) -> dict[str, str]:
    """Map old keys to their rows' muids, and muids to old keys, where there are any."""
    # Under REPEATABLE READ the catalog may show the time before a switch or a revert.
    # So it tells only whether there are two forms, and the old type.
    types = column.types_of_forms(query).values()
    if len(types) == 1:
        return {}
    old_type = next(name for name in types if not is_muid_type(name))
    if is_muid_type(held_type):
        old, new = identifier(column.retired), identifier(column.name)
    else:
        old, new = identifier(column.name), identifier(column.shadow)

    found = {}
    for given, wanted, given_type in ((old, new, old_type), (new, old, "muid")):
        values = ", ".join(literal(key) for key in keys if _fits(key, given_type))
        if values:
            rows = query(
                f"""SELECT {given}::text, {wanted}::text FROM {column.table}
                    WHERE {given} IN ({values}) AND {wanted} IS NOT NULL"""
            )
            found.update({row[0]: row[1] for row in rows})
    return found


def keys_in(parameters: object) -> Iterator[Key]:
    if isinstance(parameters, Key):
        yield parameters
    elif isinstance(parameters, dict):
        yield from keys_in(list(parameters.values()))
    elif isinstance(parameters, list | tuple):
        for item in parameters:
            yield from keys_in(item)


def _replace_keys(parameters: object, replace: Callable[[Key], object]) -> Any:
    if isinstance(parameters, Key):
        return replace(parameters)
    if isinstance(parameters, dict):
        return {name: _replace_keys(item, replace) for name, item in parameters.items()}
    if isinstance(parameters, list | tuple):
        items = [_replace_keys(item, replace) for item in parameters]
        return items if isinstance(parameters, list) else tuple(items)
    return parameters


def with_present_keys(
    query: Query, parameters: object, convert: Callable[[str], object] = str
) -> Any:
    """Return parameters that are right for the rest of this transaction."""
    given: dict[Column, set[str]] = {}
    for key in keys_in(parameters):
        given.setdefault(key.column, set()).add(key)

    types = {column: column.hold_type(query) for column in sorted(given, key=str)}
    present: dict[Column, dict[str, str]] = {}
    for column, keys in given.items():
        present[column] = {key: key for key in keys if _fits(key, types[column])}
        if others := keys - present[column].keys():
            present[column].update(other_keys(query, column, types[column], others))

    def replace(key: Key) -> object:
        # Where it is to be stored, a key with no row is for the database to refuse.
        if_unknown = _no_key(types[key.column]) if key.is_sought else key
        return convert(present[key.column].get(key, if_unknown))

    return _replace_keys(parameters, replace)
