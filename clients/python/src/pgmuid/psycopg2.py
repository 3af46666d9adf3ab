"""Teaches a psycopg2 connection to read muid arrays."""

from psycopg2 import ProgrammingError, extensions

__all__ = ["register"]


def register(conn: extensions.connection) -> None:
    """Call this once for each connection."""
    was_idle = conn.info.transaction_status == extensions.TRANSACTION_STATUS_IDLE
    with conn.cursor(cursor_factory=extensions.cursor) as cursor:
        cursor.execute("SELECT pg_catalog.to_regtype('muid[]')::pg_catalog.oid")
        [(array_oid,)] = cursor.fetchall()
    if was_idle:
        conn.rollback()
    if array_oid is None:
        raise ProgrammingError("the type muid is not installed, or not in search_path")
    array_type = extensions.new_array_type((array_oid,), "muid[]", extensions.UNICODE)
    extensions.register_type(array_type, conn)
