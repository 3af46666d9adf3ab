"""The type, which labels values and casts for ._statements."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, Dialect
from sqlalchemy.types import TypeEngine, UserDefinedType

from .._keys import Key, parse_key
from .._names import Column
from .._statements import type_mark
from ._conditions import HoldsKeys, check_condition
from ._statements import column_of, watch_statements


class EitherKey(UserDefinedType[str], HoldsKeys):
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
        watch_statements()

    class comparator_factory(UserDefinedType.Comparator[str]):
        """Refuses a condition where it is written, as well as where it is run."""

        def operate(self, *args: Any, **kwargs: Any) -> ColumnElement[Any]:
            expression = super().operate(*args, **kwargs)
            check_condition(expression)
            return expression

    @property
    def key_column(self) -> Column:
        return column_of(self.table, self.column, self.schema)

    def get_col_spec(self, **kw: Any) -> str:
        return type_mark(self.old_type.compile(), self.key_column)

    @property
    def python_type(self) -> type[str]:
        return str

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str | None]:
        column = self.key_column
        return lambda value: None if value is None else Key(parse_key(value), column)

    def result_processor(
        self, dialect: Dialect, coltype: object
    ) -> Callable[[Any], str | None]:
        return lambda value: None if value is None else str(value)
