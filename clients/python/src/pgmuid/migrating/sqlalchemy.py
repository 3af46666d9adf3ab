"""A key for SQLAlchemy 2 that works before, during and after muid-migrate's switch."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Dialect, Engine, event
from sqlalchemy.types import TypeEngine, UserDefinedType

from ._keys import Key, parse_key
from ._names import Column, Query, identifier
from ._statements import keys_in, needs_translation, translate, type_mark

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
    render_bind_cast = True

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

    @property
    def _key(self) -> Column:
        return column_of(self.table, self.column, self.schema)

    def get_col_spec(self, **kw: Any) -> str:
        return type_mark(self.old_type.compile(), self._key)

    @property
    def python_type(self) -> type[str]:
        return str

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str | None]:
        column = self._key
        return lambda value: None if value is None else Key(parse_key(value), column)

    def result_processor(
        self, dialect: Dialect, coltype: object
    ) -> Callable[[Any], str | None]:
        return lambda value: None if value is None else str(value)


def _translate(
    connection: Connection,
    cursor: object,
    statement: str,
    parameters: Any,
    context: Any,
    executemany: bool,
) -> tuple[str, Any]:
    if connection.dialect.name != "postgresql":
        return statement, parameters
    if not needs_translation(statement, parameters) or context.isddl:
        return statement, parameters
    if getattr(connection.connection.dbapi_connection, "autocommit", False):
        raise RuntimeError("EitherKey needs a transaction, so not AUTOCOMMIT")
    for key in keys_in(parameters):
        key.is_sought = not context.isinsert
    # asyncpg takes no text for an integer.
    return translate(query_on(connection), statement, parameters, as_integer=int)
