"""A Pydantic type: a str that must be an id."""

import sys
from importlib import import_module
from typing import Annotated, Any

from pydantic import AfterValidator, GetCoreSchemaHandler, WithJsonSchema
from pydantic_core import CoreSchema

from . import parse
from ._schema import EXAMPLE, json_schema

__all__ = ["Muid"]


class _Mark:
    """Lets our adapters for SQLModel and polyfactory tell an id from any other str."""

    # polyfactory keeps only those attributes of an annotation that name constraints.
    pattern: str = json_schema()["pattern"]

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        # That adapter warns of a table that would store this type as VARCHAR.
        if "sqlmodel" in sys.modules:
            import_module("pgmuid.sqlmodel")
        return handler(source)


MARK = _Mark()

# Not a subclass of str, which tools such as SQLAlchemy's Mapped[] would refuse.
Muid = Annotated[
    str,
    AfterValidator(parse),
    WithJsonSchema({**json_schema(), "examples": [EXAMPLE]}),
    MARK,
]
