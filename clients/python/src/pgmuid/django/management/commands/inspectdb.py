"""Django's inspectdb, with MuidField for muid columns."""

from collections.abc import Iterator
from typing import Any

from django.core.management.commands import inspectdb


class _Source(str):
    """Text that inspectdb prints as code, not as a string."""

    __repr__ = str.__str__


class Command(inspectdb.Command):
    def handle_inspection(self, options: dict[str, Any]) -> Iterator[str]:
        for line in super().handle_inspection(options):
            if line == f"from {self.db_module} import models":
                yield "import django.contrib.postgres.fields"
                yield "import pgmuid.django"
            yield line

    def get_field_type(self, connection: Any, table_name: str, row: Any) -> Any:
        if connection.vendor == "postgresql":
            # The row has only the base type of the SQL edition's domain.
            with connection.cursor() as cursor:
                cursor.execute(
                    """SELECT atttypid = t.oid
                       FROM pg_attribute JOIN pg_type t ON atttypid IN (t.oid, typarray)
                       WHERE attrelid = quote_ident(%s)::regclass AND attname = %s
                       AND t.oid = to_regtype('muid')""",
                    [table_name, row.name],
                )
                found = cursor.fetchone()
            if found == (True,):
                return "pgmuid.django.MuidField", {}, []
            if found == (False,):
                parameters = {"base_field": _Source("pgmuid.django.MuidField()")}
                return "django.contrib.postgres.fields.ArrayField", parameters, []
        return super().get_field_type(connection, table_name, row)
