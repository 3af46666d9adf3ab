"""Teaches an asyncpg connection muid's binary format, which COPY needs."""

from typing import Any

from asyncpg import Connection

from . import from_bytes, to_bytes

__all__ = ["register"]


async def register(conn: "Connection[Any]") -> None:
    """Call this once for each connection; a pool takes it as init=register."""
    schema = await conn.fetchval("""
        SELECT nspname
        FROM pg_catalog.pg_type t JOIN pg_catalog.pg_namespace n ON n.oid = typnamespace
        WHERE t.oid = 'muid'::pg_catalog.regtype AND typtype = 'b'""")

    # The SQL edition's type is a domain, which asyncpg already treats as text.
    if schema is not None:
        await conn.set_type_codec(
            "muid", schema=schema, encoder=to_bytes, decoder=from_bytes, format="binary"
        )
