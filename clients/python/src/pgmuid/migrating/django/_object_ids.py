"""A generic relation's object_id, whose rows hold the keys of different tables."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from django.apps import apps
from django.core.exceptions import FieldError
from django.db import models, router
from django.db.models import lookups
from django.db.models.expressions import Col
from django.db.models.query_utils import DeferredAttribute
from django.db.models.sql.subqueries import UpdateQuery

from ... import InvalidMuid
from .._conditions import Holds, Operand
from .._keys import Key, Verbatim, is_muid, parse_key
from ._fields import ChangingField, EitherKeyField, column_of, marked
from ._statements import watch_statements
from ._steady import is_in_request


class _SteadyKey(str):
    """The key of a model that is known to keep its keys."""


def _content_types(database: str | None) -> Any:
    content_type: Any = apps.get_model("contenttypes", "ContentType")
    return content_type.objects.db_manager(database)


def _changing_key(model: Any) -> EitherKeyField | None:
    field = model and model._meta.pk
    while isinstance(field, models.ForeignKey):
        field = field.target_field
    return field if isinstance(field, EitherKeyField) else None


def _changing_key_of_type(type_id: Any, database: str | None) -> EitherKeyField | None:
    return _changing_key(_content_types(database).get_for_id(type_id).model_class())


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


class EitherObjectIdField(ChangingField):
    """A generic relation's object_id, whose targets may have an EitherKeyField."""

    description = "Key of any model"
    descriptor_class = _ObjectIdAttribute

    def __init__(self, old_field: Any, ct_field: str = "content_type") -> None:
        self.ct_field = ct_field
        super().__init__(old_field, validators=[])

    def holds(self) -> Operand:
        return Holds.ANY_KEY

    def db_type(self, connection: Any) -> Any:
        # Django leaves the cast out of a join if both sides name the same type.
        return f"{super().db_type(connection)} /* or text */"

    def key_of_target(self, instance: Any, value: Any) -> Any:
        type_id = instance.serializable_value(self.ct_field)
        if type_id is None or not isinstance(value, str | int) or value == "":
            return value
        key_field = _changing_key_of_type(type_id, instance._state.db)
        return key_field.to_python(value) if key_field else value

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        value = self.key_of_target(
            model_instance, super().pre_save(model_instance, add)
        )
        is_bare = isinstance(value, str | int) and not isinstance(value, Key)
        return _SteadyKey(value) if is_bare else value

    def _check_update(self, value: Any, compiler: Any) -> None:
        """A bare old key would be stored as it is, and so lose its object."""
        query: Any = compiler.query
        if not isinstance(compiler.query, UpdateQuery):
            return
        if value is None or isinstance(value, Key | _SteadyKey):
            return
        stored = {field.name: new for field, _, new in query.values}
        content_type = stored.get(self.ct_field)
        type_id = getattr(content_type, "pk", content_type)
        if isinstance(type_id, int) and not _changing_key_of_type(
            type_id, compiler.using
        ):
            return
        raise FieldError(
            f"This update of {self} does not say which table its value is a key of."
            f" Write update({self.name}=target.pk), or save() each object."
        )

    def get_placeholder_sql(self, value: Any, compiler: Any, connection: Any) -> Any:
        self._check_update(value, compiler)
        return compiler.compile(value) if hasattr(value, "as_sql") else ("%s", [value])

    # Django before 6.1 calls this one.
    def get_placeholder(self, value: Any, compiler: Any, connection: Any) -> str:
        self._check_update(value, compiler)
        return "%s"

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return self.to_python(value)

    def to_python(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else str(value)

    def get_prep_value(self, value: Any) -> Any:
        return self.to_python(super().get_prep_value(value))

    def get_db_prep_value(
        self, value: Any, connection: Any, prepared: bool = False
    ) -> Any:
        return marked(self.to_python(value), is_sought=True)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        return marked(super().get_db_prep_save(value, connection), is_sought=False)


def _types_by_changing_key(database: str) -> dict[EitherKeyField, list[int]]:
    found = defaultdict(list)
    for model in apps.get_models():
        key_field = _changing_key(model)
        if key_field and router.allow_migrate_model(database, model):
            content_types = _content_types(database)
            content_type = content_types.get_for_model(model, for_concrete_model=False)
            found[key_field].append(content_type.pk)
    return found


def _possible_keys(values: list[str]) -> list[str]:
    keys = []
    for value in values:
        with suppress(InvalidMuid):
            keys.append(parse_key(value))
    return keys


def _is_among(column: Col, values: list[Any], compiler: Any) -> tuple[str, list[Any]]:
    placeholders = ", ".join(["%s"] * len(values))
    return f"{compiler.compile(column)[0]} IN ({placeholders})", values


def _seek(column: Any, values: list[str], compiler: Any) -> tuple[str, list[Any]]:
    """Match each value as it is, and as the other key of the row that it stands for."""
    connection = compiler.connection
    watch_statements(connection)
    field = column.target
    keys = [value for value in values if isinstance(value, Key)]
    bare = [value for value in values if not isinstance(value, Key)]

    # A switch leaves the old key in a row whose object has been deleted.
    as_they_are = bare + [key for key in keys if not is_muid(key)]
    sought = [marked(key, is_sought=True) for key in keys]
    sought += [Verbatim(value, column_of(field), True) for value in as_they_are]
    sql, params = _is_among(column, sought, compiler)

    # A bare value does not say its table, so each row's content type must.
    if bare_keys := _possible_keys(bare):
        type_column = field.model._meta.get_field(field.ct_field).get_col(column.alias)
        for key_field, type_ids in _types_by_changing_key(connection.alias).items():
            sought = [key_field.get_db_prep_value(key, connection) for key in bare_keys]
            has_type, _ = _is_among(type_column, type_ids, compiler)
            has_key, _ = _is_among(column, sought, compiler)
            sql += f" OR {has_type} AND {has_key}"
            params += type_ids + sought
    return f"({sql})", params


class _SeeksObjectId(lookups.Lookup):
    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if connection.vendor != "postgresql" or not self.rhs_is_direct_value():
            return super().as_sql(compiler, connection)
        if not isinstance(self.lhs, Col):
            raise FieldError(
                "An EitherObjectIdField needs its row's content type to find a key."
                " Filter on the field itself, and not on an expression that holds it."
            )
        given = self.rhs if self.lookup_name == "in" else [self.rhs]
        values = [value for value in given if value is not None]
        if not values:
            return super().as_sql(compiler, connection)
        return _seek(self.lhs, values, compiler)


@EitherObjectIdField.register_lookup
class ObjectIdExact(_SeeksObjectId, lookups.Exact):
    pass


@EitherObjectIdField.register_lookup
class ObjectIdIn(_SeeksObjectId, lookups.In):
    pass
