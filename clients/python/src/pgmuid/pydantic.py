"""Pydantic types: a str that must be an id, and ones that are public ids in JSON."""

import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module
from typing import Annotated, Any

from pydantic import AfterValidator, GetCoreSchemaHandler, WithJsonSchema
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from . import InvalidMuid, Kind, parse
from ._schema import EXAMPLE, json_schema

__all__ = ["Muid", "PublicInput", "PublicOutput"]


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


@dataclass(frozen=True)
class _PublicId(ABC):
    """Annotates a str that is a plain id in Python, and a public id in JSON.

    FastAPI parses JSON before Pydantic sees it, so one type could not tell a
    request's id from that of an object in the database.
    """

    kind: Kind

    @abstractmethod
    def _read(self, text: str) -> str:
        """Return the plain id, or raise InvalidMuid."""

    def _validate(self, text: str) -> str:
        try:
            return self._read(text)
        except InvalidMuid as error:
            context = {"cause": str(error)}
            raise PydanticCustomError("public_id", "{cause}", context) from None

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        serialization = core_schema.plain_serializer_function_ser_schema(
            self.kind.format, when_used="json-unless-none"
        )
        # On top of a str, a setting such as str_to_lower would change the id.
        return core_schema.no_info_plain_validator_function(
            self._validate, serialization=serialization
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        return self.kind.json_schema()


class PublicInput(_PublicId):
    """Annotated[str, PublicInput(kind)] takes only public ids.  It is for requests."""

    def _read(self, text: str) -> str:
        return self.kind.parse(text)


class PublicOutput(_PublicId):
    """Annotated[str, PublicOutput(kind)] takes only plain ids.  It is for responses."""

    def _read(self, text: str) -> str:
        return parse(text)
