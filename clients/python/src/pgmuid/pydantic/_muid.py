"""The type of a plain id."""

import sys
from typing import Annotated, Any

from pydantic import AfterValidator, GetCoreSchemaHandler, WithJsonSchema
from pydantic_core import CoreSchema

from .. import parse
from .._schema import EXAMPLE, json_schema


class IdMark:
    """Annotates a str that holds an id, which a SQLModel table stores as a muid."""

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        # A table's schema is built before its columns are mapped.
        if "sqlmodel" in sys.modules:
            from .._sqlmodel_columns import store_as_muid

            store_as_muid(IdMark)
        return self._schema(source, handler)

    def _schema(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return handler(source)


class _PlainIdMark(IdMark):
    # polyfactory keeps only those attributes of an annotation that name constraints.
    pattern: str = json_schema()["pattern"]


MARK = _PlainIdMark()

# Not a subclass of str, which tools such as SQLAlchemy's Mapped[] would refuse.
Muid = Annotated[
    str,
    AfterValidator(parse),
    WithJsonSchema({**json_schema(), "examples": [EXAMPLE]}),
    MARK,
]
