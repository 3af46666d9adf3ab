"""Reads ids for psycopg 3, even after the type was dropped and installed again.

That happens under open connections, as with pg_restore --clean, and gives the type
another OID.  A loader cannot ask the server, so it goes by the value: one whose type
is newer than the connection's knowledge, and that holds nothing but ids.
"""

import re
import struct
from contextlib import suppress
from typing import Any

from psycopg import postgres
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import AdaptersMap, Loader, Transformer
from psycopg.pq import Format

from . import InvalidMuid, from_bytes, is_valid, parse
from ._schema import PATTERN

_UNKNOWN_OID = 0  # psycopg gives its loader every type that has no other
_TEXT_ARRAY_OID = postgres.types["text"].array_oid
_ID_BYTES = 12
_MAX_DIMENSIONS = 6
_NEARBY_OIDS = 10_000
_ARRAY_HEADER = struct.Struct("!III")  # dimensions, has nulls, the elements' OID
_ARRAY_TEXT = re.compile(rf"(\[[-\d:\[\]]+=)?\{{([{{}},]|NULL\b|{PATTERN}\b)*\}}")


def _read_binary(data: Buffer) -> str:
    # The SQL edition sends the characters.
    return from_bytes(data) if len(data) == _ID_BYTES else str(data, "latin-1")


class BinaryLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> str:
        return _read_binary(data)


class _NewTypeLoader(Loader):
    newest_oid: int
    usual_class: type[Loader]

    def __new__(cls, oid: int, context: AdaptContext | None = None) -> Any:
        is_new = oid > cls.newest_oid
        return super().__new__(cls) if is_new else cls.usual_class(oid, context)

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        self._usual = self.usual_class(oid, context)
        self._array = Transformer(context).get_loader(_TEXT_ARRAY_OID, self.format)


class _NewTextLoader(_NewTypeLoader):
    def load(self, data: Buffer) -> Any:
        value = self._usual.load(data)
        is_array = isinstance(value, str) and _ARRAY_TEXT.fullmatch(value)
        if is_array and all(map(is_valid, re.findall(PATTERN, value))):
            return self._array.load(data)
        return value


def _has_only_ids(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_has_only_ids, value))
    return value is None or is_valid(value)


class _NewBinaryLoader(_NewTypeLoader):
    format = Format.BINARY

    def _is_array_of_new_type(self, data: Buffer) -> bool:
        if len(data) < _ARRAY_HEADER.size:
            return False
        dimensions, has_nulls, element_oid = _ARRAY_HEADER.unpack_from(data)
        is_array = dimensions <= _MAX_DIMENSIONS and has_nulls <= 1
        # A type and its array get their OIDs together.
        return bool(is_array and 0 < abs(element_oid - self.oid) <= _NEARBY_OIDS)

    def load(self, data: Buffer) -> Any:
        if self._is_array_of_new_type(data):
            items = self._array.load(data)
            return items if _has_only_ids(items) else self._usual.load(data)
        with suppress(InvalidMuid):
            return parse(_read_binary(data))
        return self._usual.load(data)


def follow_reinstallation(adapters: AdaptersMap, newest_oid: int) -> None:
    for base in (_NewTextLoader, _NewBinaryLoader):
        current = adapters.get_loader(_UNKNOWN_OID, base.format)
        usual_class = getattr(current, "usual_class", current)
        members = {"newest_oid": newest_oid, "usual_class": usual_class}
        adapters.register_loader(_UNKNOWN_OID, type(base.__name__, (base,), members))
