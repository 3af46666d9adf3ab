"""Makes Alembic's generated migrations import the muid type."""

from typing import Literal

from alembic.autogenerate.api import AutogenContext

from .sqlalchemy import Muid

__all__ = ["render_item"]


def render_item(
    kind: str, item: object, context: AutogenContext
) -> str | Literal[False]:
    """Pass this to context.configure() in env.py."""
    if kind == "type" and isinstance(item, Muid):
        context.imports.add("import pgmuid.sqlalchemy")
        return "pgmuid.sqlalchemy.Muid()"
    return False
