"""The types of public ids, whose values are plain ids in Python."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import GetCoreSchemaHandler, SerializationInfo, ValidationInfo
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from .. import InvalidMuid, Kind, is_valid
from .._public import ParsedId, parse_once
from ._callers import is_reading_request, is_writing_response
from ._muid import IdMark
from ._unions import refuse_ambiguous_unions


def _is_ninja_response(context: Any) -> bool:
    return isinstance(context, Mapping) and "response_status" in context


@dataclass(frozen=True)
class _PublicId(IdMark, ABC):
    """FastAPI parses JSON before Pydantic sees it.

    So one type could not tell a request's id from that of a row in the database.
    """

    kind: Kind

    @abstractmethod
    def _takes_plain_ids(self, info: ValidationInfo) -> bool:
        """Whether this input may come from the database."""

    @abstractmethod
    def _dumps_plain(self, id: str) -> bool:
        """Whether model_dump() gives this id as it is."""

    def _validate(self, text: Any, info: ValidationInfo) -> str:
        is_plain = not isinstance(text, ParsedId) and is_valid(text)
        if is_plain and self._takes_plain_ids(info):
            return str(text)
        try:
            return parse_once(self.kind, text)
        except InvalidMuid as error:
            context = {"cause": str(error)}
            raise PydanticCustomError("public_id", "{cause}", context) from None

    def _serialize(self, id: str, info: SerializationInfo) -> str:
        # In a union, this error passes the value on to its own kind.
        if isinstance(id, ParsedId) and id.kind.prefix != self.kind.prefix:
            raise InvalidMuid(f'the id is not of the kind "{self.kind.prefix}"')
        is_response = (
            info.mode_is_json()
            or _is_ninja_response(info.context)
            or is_writing_response.get()
        )
        if not is_response and self._dumps_plain(id):
            return id
        return self.kind.format(id)

    def _schema(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        serialization = core_schema.plain_serializer_function_ser_schema(
            self._serialize, info_arg=True, when_used="unless-none"
        )
        # On top of a str, a setting such as str_to_lower would change the id.
        return core_schema.with_info_plain_validator_function(
            self._validate, serialization=serialization
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        return self.kind.json_schema()


class PublicInput(_PublicId):
    """Annotated[str, PublicInput(kind)] takes only public ids.  It is for requests."""

    def _takes_plain_ids(self, info: ValidationInfo) -> bool:
        return _is_ninja_response(info.context)

    def _dumps_plain(self, id: str) -> bool:
        return True


class PublicOutput(_PublicId):
    """Annotated[str, PublicOutput(kind)] shows only public ids, in responses."""

    def _takes_plain_ids(self, info: ValidationInfo) -> bool:
        return info.mode == "python" and not is_reading_request()

    def _dumps_plain(self, id: str) -> bool:
        return False

    def _schema(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        refuse_ambiguous_unions(self, PublicOutput)
        return super()._schema(source, handler)
