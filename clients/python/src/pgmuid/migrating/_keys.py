"""Old keys and muids, and how to find the one from the other."""

import re
import secrets
from collections.abc import Collection
from typing import Any
from uuid import UUID, uuid4

from .. import InvalidMuid, generate, is_valid
from ._names import Column, Query, identifier, is_muid_type, literal

_INTEGER = "-?[0-9]{1,19}"
_UUID = "[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}"
INTEGER_BITS = {"smallint": 16, "integer": 32, "bigint": 64}

_DRAWS_OF_ABSENT_KEY = 100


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


class Verbatim(Key):
    """A value that is sought as it is, in a column that holds any table's keys."""


def is_key_type(type_name: str) -> bool:
    return is_muid_type(type_name) or type_name == "uuid" or type_name in INTEGER_BITS


def fits(key: str, type_name: str) -> bool:
    if is_muid_type(type_name):
        return is_muid(key)
    if type_name == "uuid":
        return re.fullmatch(_UUID, key) is not None
    if type_name not in INTEGER_BITS:
        raise TypeError(f"an old key must be an integer or a uuid, not {type_name}")
    limit = 1 << (INTEGER_BITS[type_name] - 1)
    return re.fullmatch(_INTEGER, key) is not None and -limit <= int(key) < limit


def absent_key(query: Query, column: Column, held_type: str) -> str:
    """Return a key that no row has, to seek in place of one that is unknown.

    A null would not do, as it makes NOT IN match nothing.  Nor would a constant,
    which a row can have.
    """
    if is_muid_type(held_type):
        return generate()
    if held_type == "uuid":
        return str(uuid4())

    # A link to a bigint may be an integer.  Sequences rarely give negative numbers.
    bits = min(INTEGER_BITS[held_type], INTEGER_BITS["integer"])
    for _ in range(_DRAWS_OF_ABSENT_KEY):
        key = -1 - secrets.randbits(bits - 1)
        if not query(f"SELECT 1 FROM {column.table} WHERE {column} = {key} LIMIT 1"):
            return str(key)
    raise LookupError(f"{column} has nearly every negative number, so none is absent")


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
