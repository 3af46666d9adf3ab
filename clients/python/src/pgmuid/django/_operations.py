"""Operations for migrations."""

from typing import Any

from django.db import router
from django.db.migrations.operations.base import Operation, OperationCategory

from ._connection import register_type


def _quote(identifier: str) -> str:
    # Django's quote_name() leaves quotes inside a name as they are.
    return '"' + identifier.replace('"', '""') + '"'


# Django's CreateExtension cannot be imported without a driver for PostgreSQL, which
# tests on SQLite need not have.
class MuidExtension(Operation):
    """Creates the extension, unless the database has either edition.

    Without a schema, it goes into the first one of the search_path.
    """

    category = OperationCategory.ADDITION
    name = "muid"

    def __init__(
        self, hints: dict[str, Any] | None = None, *, schema: str | None = None
    ) -> None:
        self.hints = hints or {}
        self.schema = schema

    def _applies(self, app_label: str, connection: Any) -> bool:
        if connection.vendor != "postgresql":
            return False
        return router.allow_migrate(connection.alias, app_label, **self.hints)

    def state_forwards(self, app_label: str, state: Any) -> None:
        """The extension is no part of the models' state."""

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        connection = schema_editor.connection
        if not self._applies(app_label, connection):
            return
        with connection.cursor() as cursor:
            cursor.execute(
                """SELECT 1 FROM pg_extension WHERE extname = 'muid'
                   UNION SELECT 1 FROM pg_proc WHERE proname = 'muid_sql_version'"""
            )
            is_installed = cursor.fetchone() is not None
        if not is_installed:
            statement = 'CREATE EXTENSION IF NOT EXISTS "muid"'
            if self.schema is not None:
                statement += f" SCHEMA {_quote(self.schema)}"
            schema_editor.execute(statement, params=None)
        register_type(connection)

    def database_backwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        if self._applies(app_label, schema_editor.connection):
            schema_editor.execute('DROP EXTENSION IF EXISTS "muid"')

    def describe(self) -> str:
        return "Creates extension muid"

    @property
    def migration_name_fragment(self) -> str:
        return "create_extension_muid"
