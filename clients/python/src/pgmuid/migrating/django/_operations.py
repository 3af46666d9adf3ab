"""Operations that record muid-migrate's work, or do the same to empty tables."""

from collections.abc import Iterator
from typing import Any

from django.db import migrations, models
from django.db.migrations.operations.base import Operation, OperationCategory

from ...django import MuidField
from .._names import Column, Query
from .._tables import (
    NotSwitched,
    adopt_key,
    has_both_keys,
    has_rows,
    need_empty_to_go_back,
    restore_key,
)
from ._fields import column_of
from ._statements import queries_in_transaction

_OLD_KEY_FIELDS = (
    models.BigIntegerField,
    models.SmallIntegerField,
    models.IntegerField,
    models.UUIDField,
)


def _links_to(field: Any) -> Iterator[Column]:
    """The foreign keys that lead to a field, with or without a constraint."""
    for relation in field.model._meta.get_fields(include_hidden=True):
        if not isinstance(relation, models.ManyToOneRel):
            continue
        link = relation.field
        if link.target_field == field and link.model._meta.managed:
            yield column_of(link)
            yield from _links_to(link)


def _run_deferred_sql(schema_editor: Any) -> None:
    """A table that this same migration created has no foreign keys until then."""
    while schema_editor.deferred_sql:
        schema_editor.execute(schema_editor.deferred_sql.pop(0), params=None)


def _need_no_rows(connection: Any, model: Any) -> None:
    if model._base_manager.using(connection.alias).exists():
        raise NotSwitched(
            f"{model._meta.db_table} has rows, whose keys can change only in PostgreSQL"
        )


def _has_its_type(query: Query, field: Any, connection: Any) -> bool:
    wanted = query(f"SELECT pg_typeof(NULL::{field.db_type(connection)})")
    return bool(column_of(field).hold_type(query) == wanted[0][0])


class AdoptMuidKey(Operation):
    """Makes a model's key a MuidField, and adds the field for its old key."""

    category = OperationCategory.ALTERATION
    reduces_to_sql = False

    def __init__(self, model_name: str, field: Any = None) -> None:
        self.model_name = model_name
        self.field = field or MuidField(primary_key=True, serialize=False)

    def _plain_operations(self, app_label: str, old_state: Any) -> list[Operation]:
        fields = old_state.models[app_label, self.model_name.lower()].fields
        name, key = next(item for item in fields.items() if item[1].primary_key)
        kinds = [kind for kind in _OLD_KEY_FIELDS if isinstance(key, kind)]
        if not kinds:
            raise TypeError(f"{self.model_name}.{name} is no integer and no UUID")
        old_key = kinds[0](
            null=True,
            unique=True,
            editable=False,
            db_default=None,
            db_column=key.db_column and f"{key.db_column}_old",
        )
        return [
            migrations.AlterField(self.model_name, name, self.field),
            migrations.AddField(self.model_name, f"{name}_old", old_key),
        ]

    def _as_plain(self, app_label: str, old_state: Any) -> Operation:
        operations = self._plain_operations(app_label, old_state)
        return migrations.SeparateDatabaseAndState(database_operations=operations)

    def state_forwards(self, app_label: str, state: Any) -> None:
        for operation in self._plain_operations(app_label, state):
            operation.state_forwards(app_label, state)

    def _old_key(self, app_label: str, old_state: Any) -> Any:
        # Django puts off updating the relations of a state's models.
        old_state.clear_delayed_apps_cache()
        return old_state.apps.get_model(app_label, self.model_name)._meta.pk

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        connection = schema_editor.connection
        key = self._old_key(app_label, from_state)
        if not self.allow_migrate_model(connection.alias, key.model):
            return
        if connection.vendor != "postgresql":
            _need_no_rows(connection, key.model)
            plain = self._as_plain(app_label, from_state)
            plain.database_forwards(app_label, schema_editor, from_state, to_state)
        else:
            _run_deferred_sql(schema_editor)
            with queries_in_transaction(connection) as query:
                adopt_key(query, column_of(key), set(_links_to(key)))

    def database_backwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        connection = schema_editor.connection
        key = self._old_key(app_label, to_state)
        if not self.allow_migrate_model(connection.alias, key.model):
            return
        if connection.vendor != "postgresql":
            _need_no_rows(connection, key.model)
            plain = self._as_plain(app_label, to_state)
            plain.database_backwards(app_label, schema_editor, from_state, to_state)
        else:
            default = None
            if key.has_db_default():
                default = connection.ops.compose_sql(*schema_editor.db_default_sql(key))
            with queries_in_transaction(connection) as query:
                restore_key(query, column_of(key), set(_links_to(key)), default)

    def describe(self) -> str:
        return f"Adopt a muid key for {self.model_name}"

    @property
    def migration_name_fragment(self) -> str:
        return f"{self.model_name.lower()}_muid_key"


class AdoptObjectId(migrations.AlterField):
    """An AlterField for a column whose type muid-migrate changes, as a --link."""

    reduces_to_sql = False

    def _field(self, app_label: str, connection: Any, state: Any) -> Any:
        """The field in that state, or None where Django's own operation is right."""
        model = state.apps.get_model(app_label, self.model_name)
        is_migrated = self.allow_migrate_model(connection.alias, model)
        if is_migrated and connection.vendor == "postgresql":
            return model._meta.get_field(self.name)
        return None

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        connection = schema_editor.connection
        if field := self._field(app_label, connection, to_state):
            column = column_of(field)
            with queries_in_transaction(connection) as query:
                if _has_its_type(query, field, connection):
                    return
                if has_rows(query, column.table):
                    raise NotSwitched(
                        f"{column} has its old type, and the table has rows; "
                        "give it to muid-migrate as a --link, and switch first"
                    )
        super().database_forwards(app_label, schema_editor, from_state, to_state)

    def database_backwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        connection = schema_editor.connection
        if field := self._field(app_label, connection, to_state):
            column = column_of(field)
            with queries_in_transaction(connection) as query:
                if _has_its_type(query, field, connection):
                    return
                if has_both_keys(query, column):
                    return
                need_empty_to_go_back(query, column)
        # An AlterField goes backwards by going forwards to the earlier state.
        super().database_forwards(app_label, schema_editor, from_state, to_state)
