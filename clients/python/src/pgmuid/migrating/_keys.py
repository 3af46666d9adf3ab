"""Old keys and muids, and how to find the one from the other."""

import re
from collections.abc import Collection
from datetime import datetime, timezone
from typing import Any
from uuid import UUID

from .. import InvalidMuid, is_valid, min_at
from ._names import Column, Query, identifier, is_muid_type, literal

_INTEGER = "-?[0-9]{1,19}"
_UUID = "[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}"
INTEGER_BITS = {"smallint": 16, "integer": 32, "bigint": 64}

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


def fits(key: str, type_name: str) -> bool:
    if is_muid_type(type_name):
        return is_muid(key)
    if type_name == "uuid":
        return re.fullmatch(_UUID, key) is not None
    if type_name not in INTEGER_BITS:
        raise TypeError(f"an old key must be an integer or a uuid, not {type_name}")
    limit = 1 << (INTEGER_BITS[type_name] - 1)
    return re.fullmatch(_INTEGER, key) is not None and -limit <= int(key) < limit


def no_key(type_name: str) -> str:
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
        values = ", ".join(literal(key) for key in keys if fits(key, given_type))
        if values:
            rows = query(
                f"""SELECT {given}::text, {wanted}::text FROM {column.table}
                    WHERE {given} IN ({values}) AND {wanted} IS NOT NULL"""
            )
            found.update({row[0]: row[1] for row in rows})
    return found
