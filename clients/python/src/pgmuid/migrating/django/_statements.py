"""Makes each statement that has a changing key right for the moment when it runs.

The tables are locked against a switch, looked at and then used, in one transaction.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from django.db import transaction

from .._keys import keys_in, with_present_keys
from .._names import Column, Query, identifier

_TYPE_MARK = "pgmuid: the type of "
_marked_columns: dict[str, Column] = {}


def type_mark(column: Column) -> str:
    """A name for casts, which becomes the column's type as the statement is sent."""
    mark = identifier(f"{_TYPE_MARK}{column}")
    _marked_columns[mark] = column
    return mark


@contextmanager
def queries_in_transaction(connection: Any) -> Iterator[Query]:
    """Our queries go straight to the driver, past wrappers and assertNumQueries()."""

    def query(sql: str) -> Sequence[Sequence[Any]]:
        with connection.wrap_database_errors, connection.connection.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else []

    connection.validate_no_broken_transaction()
    is_on_its_own = connection.get_autocommit()
    with transaction.atomic(connection.alias) if is_on_its_own else nullcontext():
        yield query


def _translate(
    execute: Callable[..., Any], sql: Any, params: Any, many: bool, context: Any
) -> Any:
    has_marks = isinstance(sql, str) and _TYPE_MARK in sql
    if not has_marks and not any(keys_in(params)):
        return execute(sql, params, many, context)

    with queries_in_transaction(context["connection"]) as query:
        params = with_present_keys(query, params)
        if has_marks:
            for mark, column in _marked_columns.copy().items():
                if mark in sql:
                    sql = sql.replace(mark, column.hold_type(query))
        return execute(sql, params, many, context)


def watch_statements(connection: Any, **kwargs: Any) -> None:
    wrappers = connection.execute_wrappers
    if connection.vendor == "postgresql" and _translate not in wrappers:
        # Not last, which execute_wrapper() would take for its own and remove.
        wrappers.insert(0, _translate)
