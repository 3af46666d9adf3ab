"""Shows a request one kind of key, even if a switch or a revert comes in its midst.

Django matches objects by their keys in Python: in prefetches, sets, forms and deletes.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from .._keys import is_muid, other_keys
from .._names import Column, is_muid_type
from ._statements import queries_in_transaction


@dataclass
class _Choice:
    shows_muids: bool
    translations: dict[str, str] = field(default_factory=dict)


class _Request(threading.local):
    """As with connections, an async view's queries have a thread of their own.

    So the event loop is never in a request here, and never runs our queries.
    """

    choices: dict[Column, _Choice] | None = None


_request = _Request()


def start_request(**kwargs: Any) -> None:
    _request.choices = {}


def finish_request(**kwargs: Any) -> None:
    _request.choices = None


def is_in_request() -> bool:
    return _request.choices is not None


@contextmanager
def steady_keys() -> Iterator[None]:
    """Do the same for a task or a command."""
    if is_in_request():
        yield
        return
    start_request()
    try:
        yield
    finally:
        finish_request()


def steady_key(connection: Any, column: Column, key: str, *, was_read: bool) -> str:
    """Return this row's key of the kind that the table had when the request met it."""
    choices = _request.choices
    if choices is None or connection.vendor != "postgresql":
        return key

    if column not in choices:
        if was_read:
            choices[column] = _Choice(is_muid(key))
        else:
            with queries_in_transaction(connection) as query:
                choices[column] = _Choice(is_muid_type(column.hold_type(query)))
    choice = choices[column]
    if is_muid(key) == choice.shows_muids:
        return key

    if key not in choice.translations:
        with queries_in_transaction(connection) as query:
            found = other_keys(query, column, column.hold_type(query), [key])
        choice.translations[key] = found.get(key, key)
    return choice.translations[key]
