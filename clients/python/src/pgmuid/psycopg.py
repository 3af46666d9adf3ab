"""Teaches a psycopg 3 connection muid: arrays, binary results and binary COPY."""

from typing import Any

from psycopg import AsyncConnection, BaseConnection, Connection, ProgrammingError
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format
from psycopg.types import TypeInfo
from psycopg.types.string import StrBinaryDumper, StrDumper, TextLoader

from . import from_bytes

__all__ = ["register", "register_async"]


class _BinaryLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> str:
        # The SQL edition sends the characters.
        return from_bytes(data) if len(data) == 12 else str(data, "ascii")


def _register(conn: BaseConnection[Any], info: TypeInfo | None) -> None:
    if info is None:
        raise ProgrammingError("the type muid is not installed, or not in search_path")
    info.register(conn)
    conn.adapters.register_loader(info.oid, TextLoader)
    conn.adapters.register_loader(info.oid, _BinaryLoader)

    # Both editions take the characters as binary input too.
    for base in (StrDumper, StrBinaryDumper):
        dumper = type(f"Muid{base.__name__}", (base,), {"oid": info.oid})
        conn.adapters.register_dumper(None, dumper)


def register(conn: Connection[Any]) -> None:
    """Call this once for each connection, before making cursors."""
    _register(conn, TypeInfo.fetch(conn, "muid"))


async def register_async(conn: AsyncConnection[Any]) -> None:
    """The same for an AsyncConnection."""
    _register(conn, await TypeInfo.fetch(conn, "muid"))
