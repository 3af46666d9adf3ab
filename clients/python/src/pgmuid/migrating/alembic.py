"""Steps for Alembic that are right after muid-migrate, and on an empty database."""

from collections.abc import Iterable

from alembic import op

from ._names import Query
from ._tables import NotSwitched, adopt_key, restore_key
from .sqlalchemy._statements import column_of, query_on

__all__ = ["NotSwitched", "adopt_muid_key", "restore_old_key"]


def _query() -> Query:
    if op.get_context().as_sql:
        raise NotSwitched("this step must see the database, so it has no offline mode")
    return query_on(op.get_bind())


def adopt_muid_key(
    table: str,
    column: str = "id",
    *,
    schema: str | None = None,
    links: Iterable[tuple[str, str]] = (),
) -> None:
    """For upgrade().  A link is a table and a column that has no foreign key."""
    linked = [column_of(*link, schema) for link in links]
    adopt_key(_query(), column_of(table, column, schema), linked)


def restore_old_key(
    table: str,
    column: str = "id",
    *,
    schema: str | None = None,
    links: Iterable[tuple[str, str]] = (),
    server_default: str | None = None,
) -> None:
    """For downgrade().  server_default is SQL, for a key that had no sequence."""
    linked = [column_of(*link, schema) for link in links]
    restore_key(_query(), column_of(table, column, schema), linked, server_default)
