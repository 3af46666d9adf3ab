"""Fields that work before, during and after muid-migrate's switch.

A field cannot know which kind of key its column has, since a switch may come at any
moment.  So it only labels things, and .._statements decides as each statement is sent:

- A value becomes a Key, which knows its column.  If no row has it, a Key that is
  sought matches nothing, and one that is stored is left for the database to refuse.
- A cast gets a type_mark(), an SQL comment that is replaced with the column's type.

In a request, ._steady also gives each key in the form that the request first saw.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.core import signals
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.db import connections, models, router
from django.db.backends.signals import connection_created
from django.db.models.expressions import DatabaseDefault
from django.db.models.query_utils import DeferredAttribute
from django.db.models.signals import post_save
from django.urls import register_converter

from ... import InvalidMuid
from .._keys import Key, parse_key
from .._names import Column, identifier, is_muid_type, literal
from .._statements import type_mark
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


class _ChangingField(_Field):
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
        if apps.is_installed("django_filters"):
            import_module("._filters", __package__)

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


class EitherKeyField(_ChangingField):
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
        return _marked(key, is_sought=True)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        return _marked(super().get_db_prep_save(value, connection), is_sought=False)


def _marked(value: Any, is_sought: bool) -> Any:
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


class _ObjectIdAttribute(DeferredAttribute):
    field: Any

    def __get__(self, instance: Any, cls: Any = None) -> Any:
        value = super().__get__(instance, cls)
        if instance is None or not is_in_request():
            return value
        return self.field.key_of_target(instance, value)

    # Without this, Python would read the instance's own value and skip __get__().
    def __set__(self, instance: Any, value: Any) -> None:
        instance.__dict__[self.field.attname] = value


class EitherObjectIdField(_ChangingField):
    """A generic relation's object_id, whose targets may have an EitherKeyField."""

    description = "Key of any model"
    descriptor_class = _ObjectIdAttribute

    def __init__(self, old_field: Any, ct_field: str = "content_type") -> None:
        self.ct_field = ct_field
        super().__init__(old_field, validators=[])

    def db_type(self, connection: Any) -> Any:
        # Django leaves the cast out of a join if both sides name the same type.
        return f"{super().db_type(connection)} /* or text */"

    def key_of_target(self, instance: Any, value: Any) -> Any:
        type_id = instance.serializable_value(self.ct_field)
        if type_id is None or not isinstance(value, str | int) or value == "":
            return value
        content_types: Any = apps.get_model("contenttypes", "ContentType").objects
        content_type = content_types.db_manager(instance._state.db).get_for_id(type_id)
        target = content_type.model_class()
        key_field = target and target._meta.pk
        while isinstance(key_field, models.ForeignKey):
            key_field = key_field.target_field
        is_changing = isinstance(key_field, EitherKeyField)
        return key_field.to_python(value) if is_changing else value

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        return self.key_of_target(model_instance, super().pre_save(model_instance, add))

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return self.to_python(value)

    def to_python(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else str(value)

    def get_prep_value(self, value: Any) -> Any:
        return self.to_python(super().get_prep_value(value))

    def get_db_prep_value(
        self, value: Any, connection: Any, prepared: bool = False
    ) -> Any:
        return _marked(self.to_python(value), is_sought=True)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        return _marked(super().get_db_prep_save(value, connection), is_sought=False)


class EitherKeyConverter:
    """<either_key:name> in a path().  What can be no key gives a 404."""

    regex = "[0-9A-Za-z-]+"

    def to_python(self, value: str) -> str:
        return parse_key(value)

    def to_url(self, value: object) -> str:
        return parse_key(value)


register_converter(EitherKeyConverter, "either_key")
