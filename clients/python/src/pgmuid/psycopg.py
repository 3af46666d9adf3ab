"""Teaches a psycopg 3 connection muid: arrays, binary results and binary COPY."""

from typing import Any

from psycopg import (
    AsyncConnection,
    AsyncCursor,
    BaseConnection,
    Connection,
    Cursor,
    ProgrammingError,
)
from psycopg.rows import tuple_row
from psycopg.types import TypeInfo
from psycopg.types.string import StrBinaryDumper, StrDumper, TextLoader

from ._psycopg_loaders import BinaryLoader, follow_reinstallation

__all__ = ["register", "register_async"]

_OIDS = """SELECT oid, typarray, (SELECT pg_catalog.max(oid) FROM pg_catalog.pg_type)
           FROM pg_catalog.pg_type WHERE oid = pg_catalog.to_regtype('muid')"""


def _register(conn: BaseConnection[Any], oids: tuple[int, ...] | None) -> None:
    if oids is None:
        raise ProgrammingError("the type muid is not installed, or not in search_path")
    oid, array_oid, newest_oid = oids
    TypeInfo("muid", oid, array_oid).register(conn)
    conn.adapters.register_loader(oid, TextLoader)
    conn.adapters.register_loader(oid, BinaryLoader)
    follow_reinstallation(conn.adapters, newest_oid)

    # Both editions take the characters as binary input too.
    for base in (StrDumper, StrBinaryDumper):
        dumper = type(f"Muid{base.__name__}", (base,), {"oid": oid})
        conn.adapters.register_dumper(None, dumper)


def register(conn: Connection[Any]) -> None:
    """Call this once for each connection, before making cursors."""
    # The block leaves an idle connection idle.
    with conn.transaction(), Cursor(conn, row_factory=tuple_row) as cursor:
        oids = cursor.execute(_OIDS).fetchone()
    _register(conn, oids)


async def register_async(conn: AsyncConnection[Any]) -> None:
    """The same for an AsyncConnection."""
    async with conn.transaction(), AsyncCursor(conn, row_factory=tuple_row) as cursor:
        await cursor.execute(_OIDS)
        oids = await cursor.fetchone()
    _register(conn, oids)
