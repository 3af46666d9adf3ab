"""A key for SQLAlchemy 2 that works before, during and after muid-migrate's switch."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Dialect, Engine, event
from sqlalchemy.types import TypeEngine, UserDefinedType

from ._keys import Key, keys_in, parse_key, with_present_keys
from ._names import Column, Query, identifier

__all__ = ["EitherKey"]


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


class EitherKey(UserDefinedType[str]):
    """The type of a table's key, and of the columns that refer to it.

    Values are strings.  A statement takes a row's old key or its muid.
    """

    cache_ok = True

    def __init__(
        self,
        old_type: TypeEngine[Any],
        table: str,
        column: str = "id",
        schema: str | None = None,
    ) -> None:
        self.old_type = old_type
        self.table = table
        self.column = column
        self.schema = schema
        if not event.contains(Engine, "before_cursor_execute", _translate):
            event.listen(Engine, "before_cursor_execute", _translate, retval=True)

    def get_col_spec(self, **kw: Any) -> str:
        return self.old_type.compile()

    @property
    def python_type(self) -> type[str]:
        return str

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str | None]:
        column = column_of(self.table, self.column, self.schema)
        return lambda value: None if value is None else Key(parse_key(value), column)

    def result_processor(
        self, dialect: Dialect, coltype: object
    ) -> Callable[[Any], str | None]:
        return lambda value: None if value is None else str(value)


def _typed(key: str) -> str | int:
    """asyncpg takes no text for an integer."""
    return int(key) if key.lstrip("-").isdigit() else str(key)


def _translate(
    connection: Connection,
    cursor: object,
    statement: str,
    parameters: Any,
    context: Any,
    executemany: bool,
) -> tuple[str, Any]:
    keys = list(keys_in(parameters))
    if not keys or connection.dialect.name != "postgresql":
        return statement, parameters
    if getattr(connection.connection.dbapi_connection, "autocommit", False):
        raise RuntimeError("EitherKey needs a transaction, so not AUTOCOMMIT")
    for key in keys:
        key.is_sought = not context.isinsert
    return statement, with_present_keys(query_on(connection), parameters, _typed)
