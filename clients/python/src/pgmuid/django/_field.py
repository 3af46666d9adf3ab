"""The model field, and the converter for URLs."""

from typing import TYPE_CHECKING, Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.urls import register_converter

from .. import InvalidMuid, parse

if TYPE_CHECKING:
    _Field = models.Field[str, str]
else:
    _Field = models.Field


def _validate(value: Any) -> str:
    try:
        return parse(value)
    except InvalidMuid as error:
        raise ValidationError(str(error), code="invalid") from None


class MuidField(_Field):
    """A muid column.  As a primary key with no default, the database fills it."""

    description = "µID"
    empty_strings_allowed = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if kwargs.get("primary_key") and not {"default", "db_default"} & kwargs.keys():
            kwargs["db_default"] = GenMuid()
            kwargs.setdefault("editable", False)
        super().__init__(*args, **kwargs)

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "muid"

    def get_internal_type(self) -> str:
        return "MuidField"

    def to_python(self, value: Any) -> str | None:
        return None if value is None else _validate(value)

    def get_prep_value(self, value: Any) -> str | None:
        return self.to_python(super().get_prep_value(value))

    def formfield(self, *args: Any, **kwargs: Any) -> forms.Field | None:
        defaults = {"empty_value": None, "validators": [_validate]}
        return super().formfield(*args, **{**defaults, **kwargs})


class GenMuid(models.Func):
    """The database's gen_muid(), for db_default."""

    function = "gen_muid"
    arity = 0
    output_field = MuidField()


class MuidConverter:
    """<muid:name> in a path().  Anything but a valid id gives a 404."""

    regex = "[0-9A-Za-z]{16}"

    def to_python(self, value: str) -> str:
        return parse(value)

    def to_url(self, value: str) -> str:
        return parse(value)


register_converter(MuidConverter, "muid")
