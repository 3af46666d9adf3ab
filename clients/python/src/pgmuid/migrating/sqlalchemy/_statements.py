"""Checks each statement, and makes its keys right for the moment when it runs."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from sqlalchemy import Connection, Engine, event
from sqlalchemy.orm import ORMExecuteState, Session
from sqlalchemy.sql import visitors

from .._keys import parse_key
from .._names import Column, Query, identifier
from .._statements import keys_in, needs_translation, translate
from ._conditions import HoldsKeys, check_condition

# For each compiled statement that has passed, the parameters whose keys it may store.
_checked: "WeakKeyDictionary[Any, list[str]]" = WeakKeyDictionary()


def query_on(connection: Connection) -> Query:
    def query(sql: str) -> Sequence[Sequence[Any]]:
        result = connection.exec_driver_sql(
            sql, execution_options={"no_parameters": True}
        )
        return result.all() if result.returns_rows else []

    return query


def column_of(table: str, name: str, schema: str | None) -> Column:
    parts = (table,) if schema is None else (schema, table)
    return Column(".".join(map(identifier, parts)), name)


def _is_key(node: object) -> bool:
    return isinstance(getattr(node, "type", None), HoldsKeys)


def _check(compiled: Any) -> list[str]:
    """Return the names of the parameters whose keys the statement may store."""
    nodes = list(visitors.iterate(compiled.statement))
    compared = set()
    for node in nodes:
        check_condition(node)
        if isinstance(node, sa.BinaryExpression):
            sides = (node.left, node.right)
            compared |= {s.key for s in sides if isinstance(s, sa.BindParameter)}
    if not any(isinstance(node, sa.Insert | sa.Update) for node in nodes):
        return []
    return [
        name
        for parameter, name in compiled.bind_names.items()
        if _is_key(parameter) and parameter.key not in compared
    ]


def _translate(
    connection: Connection,
    cursor: object,
    statement: str,
    parameters: Any,
    context: Any,
    executemany: bool,
) -> tuple[str, Any]:
    compiled = context and context.compiled
    if compiled is None or context.isddl:
        return statement, parameters
    if compiled not in _checked:
        _checked[compiled] = _check(compiled)
    if connection.dialect.name != "postgresql":
        return statement, parameters
    if not needs_translation(statement, parameters):
        return statement, parameters
    if getattr(connection.connection.dbapi_connection, "autocommit", False):
        raise RuntimeError("EitherKey needs a transaction, so not AUTOCOMMIT")

    rows = context.compiled_parameters
    values = (row.get(name) for row in rows for name in _checked[compiled])
    stored = {parse_key(value) for value in values if value is not None}
    for key in keys_in(parameters):
        key.is_sought = key not in stored
    # asyncpg takes no text for an integer.
    return translate(query_on(connection), statement, parameters, as_integer=int)


def _ask_which_rows_change(state: ORMExecuteState) -> None:
    """Python cannot tell that an old key and a session's muid are the same row."""
    statement = state.statement
    if not isinstance(statement, sa.Update | sa.Delete) or state.is_executemany:
        return
    method = state.execution_options.get("synchronize_session", "auto")
    if method in ("auto", "evaluate") and any(
        map(_is_key, visitors.iterate(statement))
    ):
        state.update_execution_options(synchronize_session="fetch")


def watch_statements() -> None:
    if not event.contains(Engine, "before_cursor_execute", _translate):
        event.listen(Engine, "before_cursor_execute", _translate, retval=True)
        event.listen(Session, "do_orm_execute", _ask_which_rows_change)
