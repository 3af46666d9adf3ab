"""Importing this gives ids their pattern in drf-spectacular's OpenAPI schema."""

from typing import Any

from drf_spectacular.extensions import OpenApiSerializerFieldExtension

from ._schema import json_schema
from .rest_framework import MuidField


class _MuidFieldExtension(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = MuidField
    match_subclasses = True

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        return json_schema()
