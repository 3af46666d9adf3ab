"""Fields that work before, during and after muid-migrate's switch.

A field cannot know which kind of key its column has, since a switch may come at any
moment.  So it only labels things, and .._statements decides as each statement is sent:

- A value becomes a Key, which knows its column.  If no row has it, a Key that is
  sought matches nothing, and one that is stored is left for the database to refuse.
- A condition that a switch would change is refused by ._lookups.
- A cast gets a type_mark(), an SQL comment that is replaced with the column's type.

In a request, ._steady also gives each key in the form that the request first saw.
"""

from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.core import signals
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.db import connections, models, router
from django.db.backends.signals import connection_created
from django.db.models.expressions import DatabaseDefault
from django.db.models.signals import post_save

from ... import InvalidMuid
from .._conditions import Operand
from .._keys import Key, parse_key
from .._names import Column, identifier, is_muid_type, literal
from .._statements import type_mark
from ._forms import watch_forms
from ._lookups import SAFE_LOOKUPS, HoldsKeys, refusal, watch_conditions
from ._managers import watch_managers
from ._statements import queries_in_transaction, watch_statements
from ._steady import finish_request, is_in_request, start_request, steady_key

if TYPE_CHECKING:
    _Field = models.Field[Any, str]
else:
    _Field = models.Field


def column_of(field: Any) -> Column:
    # Django takes a table's name as it stands if it has quotes, as for a schema.
    table = field.model._meta.db_table
    is_quoted = table.startswith('"') and table.endswith('"')
    return Column(table if is_quoted else identifier(table), field.column)


class ChangingField(_Field, HoldsKeys):
    """Stands for the old field, which is all that migrations see of it."""

    empty_strings_allowed = False

    def __init__(self, old_field: Any, **overrides: Any) -> None:
        self.old_field = old_field
        options = old_field.deconstruct()[3]
        super().__init__(**{**options, **overrides})

    def contribute_to_class(self, *args: Any, **kwargs: Any) -> None:
        super().contribute_to_class(*args, **kwargs)
        # Only a project that has such a field pays for these.
        connection_created.connect(watch_statements)
        signals.request_started.connect(start_request)
        signals.request_finished.connect(finish_request)
        watch_conditions()
        watch_forms()
        watch_managers()
        if apps.is_installed("django_filters"):
            # Only now, since django-filter loads models of its own.
            from ._filters import set_default_filter

            set_default_filter(type(self))

    def get_lookup(self, lookup_name: str) -> Any:
        lookup = super().get_lookup(lookup_name)
        if lookup is not None and lookup_name not in SAFE_LOOKUPS:
            raise refusal(lookup_name)
        return lookup

    def deconstruct(self) -> Any:
        _, path, args, kwargs = self.old_field.deconstruct()
        if self.primary_key:
            kwargs["serialize"] = False  # The model sets this on its key.
        return self.name, path, args, kwargs

    def clone(self) -> Any:
        _, _, args, kwargs = self.deconstruct()
        return type(self.old_field)(*args, **kwargs)

    def db_type(self, connection: Any) -> Any:
        return self.old_field.db_type(connection)

    def cast_db_type(self, connection: Any) -> Any:
        old_type = self.old_field.cast_db_type(connection)
        if connection.vendor != "postgresql":
            return old_type
        watch_statements(connection)
        return type_mark(old_type, column_of(self))


class EitherKeyField(ChangingField):
    """A primary key that takes a row's old key or its muid.  Values are strings."""

    description = "Old key or µID"
    db_returning = True

    def __init__(self, old_field: Any) -> None:
        is_made_by_database = isinstance(old_field, models.AutoField) or (
            isinstance(old_field, models.IntegerField | models.UUIDField)
            and old_field.has_db_default()
            and not old_field.has_default()
        )
        if not old_field.primary_key or not is_made_by_database:
            raise ImproperlyConfigured(
                "EitherKeyField needs a primary key that the database makes: an "
                "AutoField, or an integer or a UUID with a db_default and no default"
            )
        super().__init__(old_field, blank=True, editable=False)

    def contribute_to_class(self, *args: Any, **kwargs: Any) -> None:
        super().contribute_to_class(*args, **kwargs)
        post_save.connect(_follow_fixture)

    def holds(self) -> Operand:
        return column_of(self)

    def rel_db_type(self, connection: Any) -> Any:
        return self.old_field.rel_db_type(connection)

    def db_type_suffix(self, connection: Any) -> Any:
        return self.old_field.db_type_suffix(connection)

    def get_default(self) -> None:
        return None

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        value = super().pre_save(model_instance, add)
        if value is not None:
            return value
        # SQLite has no DEFAULT keyword, and makes an integer key for a null.
        made: Any = self.db_default if self.has_db_default() else models.Value(None)
        return DatabaseDefault(made, output_field=self)

    def _key(self, value: Any, connection: Any = None, was_read: bool = False) -> Any:
        if value is None:
            return None
        try:
            key = parse_key(value)
        except InvalidMuid as error:
            # The site may catch the old field's error: for an integer, a ValueError.
            if isinstance(self.old_field, models.IntegerField):
                raise
            raise ValidationError(str(error), code="invalid") from None
        column = column_of(self)
        if is_in_request():
            connection = connection or connections[router.db_for_write(self.model)]
            key = steady_key(connection, column, key, was_read=was_read)
        return Key(key, column)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return self._key(value, connection, was_read=True)

    def to_python(self, value: Any) -> Any:
        try:
            return self._key(value)
        except InvalidMuid as error:
            raise ValidationError(str(error), code="invalid") from None

    def get_prep_value(self, value: Any) -> Any:
        return self._key(super().get_prep_value(value))

    def get_db_prep_value(
        self, value: Any, connection: Any, prepared: bool = False
    ) -> Any:
        key = self._key(value, connection)
        if connection.vendor != "postgresql":
            return self.old_field.get_db_prep_value(key, connection)
        watch_statements(connection)
        return marked(key, is_sought=True)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        return marked(super().get_db_prep_save(value, connection), is_sought=False)


def marked(value: Any, is_sought: bool) -> Any:
    return Key(value, value.column, is_sought) if isinstance(value, Key) else value


def _follow_fixture(instance: Any, raw: bool, using: str, **kwargs: Any) -> None:
    """loaddata moves a sequence past the loaded keys, but only an AutoField's."""
    field = instance._meta.pk
    if not raw or not isinstance(field, EitherKeyField):
        return
    connection = connections[using]
    if connection.vendor != "postgresql":
        return
    key = column_of(field)
    with queries_in_transaction(connection) as query:
        is_old = not is_muid_type(key.hold_type(query))
        if is_old and isinstance(field.old_field, models.AutoField):
            names = f"{literal(key.table)}, {literal(key.name)}"
            sequence = f"pg_get_serial_sequence({names})"
            query(f"SELECT setval({sequence}, max({key})) FROM {key.table}")
