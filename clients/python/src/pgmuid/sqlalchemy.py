"""The muid type for SQLAlchemy 2.  Importing this lets it reflect such columns."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Dialect, Engine, event
from sqlalchemy.dialects.postgresql.base import ischema_names
from sqlalchemy.types import UserDefinedType

from . import parse

__all__ = ["Muid", "register"]

_Processor = Callable[[Any], str | None]


def _check(value: str | None) -> str | None:
    return None if value is None else parse(value)


def _read(value: str | None) -> str | None:
    # SQLAlchemy splits an array that the driver left as a string into characters.
    if value is not None and len(value) == 1:
        raise TypeError("to read a muid[], call pgmuid.sqlalchemy.register(engine)")
    return value


class Muid(UserDefinedType[str]):
    """A muid column.  Values are checked before they are sent."""

    cache_ok = True
    render_bind_cast = True

    def get_col_spec(self, **kw: Any) -> str:
        return "muid"

    @property
    def python_type(self) -> type[str]:
        return str

    def bind_processor(self, dialect: Dialect) -> _Processor:
        return _check

    def literal_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        return lambda value: f"'{parse(value)}'"

    def result_processor(self, dialect: Dialect, coltype: object) -> _Processor:
        return _read


def register(engine: Engine) -> None:
    """Let psycopg read muid arrays.  For an AsyncEngine, pass its sync_engine."""
    if engine.driver != "psycopg":
        return
    from . import psycopg

    @event.listens_for(engine, "connect")
    def connect(connection: Any, record: object) -> None:
        if engine.dialect.is_async:
            connection.run_async(psycopg.register_async)
        else:
            psycopg.register(connection)


ischema_names["muid"] = Muid
