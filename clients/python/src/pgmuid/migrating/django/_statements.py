"""Makes each statement that has a changing key right for the moment when it runs.

The tables are locked against a switch, looked at and then used, in one transaction.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from django.db import transaction

from .._names import Query
from .._statements import needs_translation, translate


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
    if not needs_translation(sql, params):
        return execute(sql, params, many, context)

    with queries_in_transaction(context["connection"]) as query:
        # A generic relation's column may be text, which takes no integer.
        sql, params = translate(query, sql, params, as_integer=str)
        return execute(sql, params, many, context)


def watch_statements(connection: Any, **kwargs: Any) -> None:
    wrappers = connection.execute_wrappers
    if connection.vendor == "postgresql" and _translate not in wrappers:
        # Not last, which execute_wrapper() would take for its own and remove.
        wrappers.insert(0, _translate)
