"""A Pydantic type: a str that must be an id."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, core_schema

from . import parse
from ._schema import EXAMPLE, json_schema

__all__ = ["Muid"]

if TYPE_CHECKING:
    Muid = str
else:
    # Pydantic takes an Annotated[str, ...] apart, which would leave other tools
    # nothing to tell an id by.
    class Muid(str):
        """An id.  The values of such a field are plain strings."""

        @classmethod
        def __get_pydantic_core_schema__(
            cls, source: Any, handler: GetCoreSchemaHandler
        ) -> CoreSchema:
            # That adapter warns of a table that would store this type as VARCHAR.
            if "sqlmodel" in sys.modules:
                import_module("pgmuid.sqlmodel")
            return core_schema.no_info_after_validator_function(parse, handler(str))

        @classmethod
        def __get_pydantic_json_schema__(
            cls, schema: CoreSchema, handler: GetJsonSchemaHandler
        ) -> dict[str, Any]:
            return {**json_schema(), "examples": [EXAMPLE]}
