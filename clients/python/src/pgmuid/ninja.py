"""muid for Django Ninja.

Importing this gives a ModelSchema and a cursor the public id of each model that has
an id_kind, and a checked plain id for other models.
"""

from importlib import import_module
from types import NoneType
from typing import Annotated, Any, get_args

from ninja import pagination as ninja_pagination
from ninja.errors import ValidationError
from ninja.orm import register_field
from ninja.responses import NinjaJSONEncoder
from pydantic import BeforeValidator, ValidationInfo

from . import InvalidMuid
from ._public import ParsedId
from .django import MuidField
from .django._kinds import (
    given_kind,
    given_kind_at,
    holds_ids,
    kind_of_field,
    kind_of_model,
)
from .django._wrapping import Method, wrap
from .pydantic import Muid, PublicOutput
from .pydantic._callers import is_reading_request, is_writing_response

_factory: Any = import_module("ninja.orm.factory")
_usual_schema_field = _factory.get_schema_field


class _ModelId(PublicOutput):
    """A ModelSchema serves requests too, whose dict() is then passed to the ORM."""

    def _dumps_plain(self, id: str) -> bool:
        return isinstance(id, ParsedId)

    def _validate(self, text: Any, info: ValidationInfo) -> str:
        # A row that was made from a request still holds the request's own strings.
        is_from_row = isinstance(text, ParsedId) and not is_reading_request()
        id = super()._validate(text, info)
        return str(id) if is_from_row else id


def _key_of(value: Any) -> Any:
    return getattr(value, "pk", value)


def _schema_field(field: Any, *, depth: int = 0, optional: bool = False) -> Any:
    """Ninja chooses a type by the class of a field, which does not know its kind."""
    usual_type, info = _usual_schema_field(field, depth=depth, optional=optional)
    is_nested = field.is_relation and depth > 0
    if is_nested or not holds_ids(field):
        return usual_type, info

    kind = kind_of_field(field) if kind_of_model(field.model) else given_kind(field)
    id_type: Any = Annotated[str, _ModelId(kind)] if kind else Muid
    if field.many_to_many or field.one_to_many:
        id_type = list[Annotated[id_type, BeforeValidator(_key_of)]]
    elif not field.is_relation and not isinstance(field, MuidField):
        return usual_type, info  # such as an array
    is_optional = NoneType in get_args(usual_type)
    return (id_type | None if is_optional else id_type), info


def _write_position(pagination: Any, original: Method, item: Any) -> Any:
    name = pagination._order_attribute
    kind = given_kind_at(type(item), name)
    if kind is None:
        return original(pagination, item)
    return kind.format(_key_of(getattr(item, name)))


def _read_position(
    pagination: Any, original: Method, queryset: Any, cursor: Any
) -> Any:
    kind = given_kind_at(queryset.model, pagination._order_attribute)
    if kind is not None and cursor.p is not None:
        try:
            cursor = cursor.model_copy(update={"p": kind.parse(cursor.p)})
        except InvalidMuid as error:
            raise ValidationError([{"cursor": str(error)}]) from None
    return original(pagination, queryset, cursor)


@wrap(NinjaJSONEncoder, "default")
def _write_schema(encoder: Any, original: Method, value: Any) -> Any:
    """A route that declares no response has its schemas dumped as if for the ORM."""
    token = is_writing_response.set(True)
    try:
        return original(encoder, value)
    finally:
        is_writing_response.reset(token)


register_field("MuidField", str)
_factory.get_schema_field = _schema_field

# Earlier releases of Ninja have no cursors.
if hasattr(ninja_pagination, "CursorPagination"):
    wrap(ninja_pagination.CursorPagination, "_get_position")(_write_position)
    wrap(ninja_pagination.CursorPagination, "_find_position")(_read_position)
