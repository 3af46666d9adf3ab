"""Gives a statement the kind of key that its tables have at that moment.

Nothing is remembered between statements, since no process is told of a switch.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any
from zlib import crc32

from ._keys import (
    INTEGER_BITS,
    Key,
    Verbatim,
    absent_key,
    fits,
    is_key_type,
    other_keys,
)
from ._names import Column, Query

_marked_columns: dict[str, Column] = {}


def type_mark(old_type: str, column: Column) -> str:
    """A type for casts, which becomes the column's own as the statement is sent."""
    mark = f"{old_type} /* or muid {crc32(str(column).encode())} */"
    _marked_columns[mark] = column
    return mark


def _marks_in(sql: str) -> dict[str, Column]:
    marks = _marked_columns.copy()  # Another thread may add one.
    return {mark: column for mark, column in marks.items() if mark in sql}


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


def needs_translation(sql: object, parameters: object) -> bool:
    return isinstance(sql, str) and (any(keys_in(parameters)) or any(_marks_in(sql)))


def _is_misfit(key: Key, held_type: str) -> bool:
    if isinstance(key, Verbatim) and not is_key_type(held_type):
        return False  # Text takes any value.
    return not fits(key, held_type)


def translate(
    query: Query, sql: str, parameters: object, as_integer: Callable[[str], object]
) -> tuple[str, Any]:
    """Return a statement that is right for the rest of this transaction.

    as_integer gives a driver's parameter for a key whose column is an integer.
    """
    marks = _marks_in(sql)
    keys = list(keys_in(parameters))
    columns = {*marks.values(), *(key.column for key in keys)}
    types = {column: column.hold_type(query) for column in columns}
    for mark, column in marks.items():
        sql = sql.replace(mark, types[column])

    translations = {}
    for column, held_type in types.items():
        given = {k for k in keys if k.column == column and not isinstance(k, Verbatim)}
        misfits = {key for key in given if _is_misfit(key, held_type)}
        found = other_keys(query, column, held_type, misfits) if misfits else {}
        translations[column] = found

    @cache
    def absent_from(column: Column) -> str:
        return absent_key(query, column, types[column])

    def present_key(key: Key) -> object:
        held_type = types[key.column]
        text = translations[key.column].get(key, str(key))
        is_unknown = text == key and _is_misfit(key, held_type)
        # Where it is to be stored, a key with no row is for the database to refuse.
        if is_unknown and key.is_sought:
            text = absent_from(key.column)
        is_integer = held_type in INTEGER_BITS and fits(text, held_type)
        return as_integer(text) if is_integer else text

    return sql, _replace_keys(parameters, present_key)
