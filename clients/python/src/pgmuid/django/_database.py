"""Installs muid, and tells each connection about it."""

from contextlib import suppress
from typing import Any

from django.contrib.postgres.operations import CreateExtension
from django.db.backends.signals import connection_created
from psycopg import ProgrammingError

from ..psycopg import register


def _register_type(connection: Any, **kwargs: Any) -> None:
    # A pool hands out the same connection again.
    if connection.vendor == "postgresql" and connection.connection is not None:
        if connection.connection.adapters.types.get("muid") is None:
            with suppress(ProgrammingError):  # before the first migration
                register(connection.connection)


connection_created.connect(_register_type)


class MuidExtension(CreateExtension):
    """Creates the extension, unless the database has the SQL edition."""

    def __init__(self, hints: dict[str, Any] | None = None) -> None:
        self.name = "muid"
        self.hints = hints or {}

    def extension_exists(self, schema_editor: Any, extension: str) -> bool:
        with schema_editor.connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_proc WHERE proname = 'muid_sql_version'")
            has_sql_edition = cursor.fetchone() is not None
        return has_sql_edition or super().extension_exists(schema_editor, extension)

    def database_forwards(self, app_label: str, schema_editor: Any, *args: Any) -> None:
        super().database_forwards(app_label, schema_editor, *args)
        _register_type(schema_editor.connection)
