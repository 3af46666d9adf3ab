"""Importing this gives ids their pattern in drf-spectacular's OpenAPI schema."""

from typing import Any

from drf_spectacular.extensions import (
    OpenApiSerializerFieldExtension,
    OpenApiViewExtension,
)
from drf_spectacular.plumbing import get_view_model

from ._schema import json_schema
from .django._kinds import kind_of
from .rest_framework import MuidField
from .rest_framework.public import PublicIdField, PublicLookupMixin, PublicRelatedField


class _MuidFieldExtension(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = MuidField
    match_subclasses = True

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        return json_schema()


class _PublicIdExtension(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class: Any = PublicIdField
    match_subclasses = True
    priority = 1  # A MuidField that was made public derives from both.

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> Any:
        return self.target.kind.json_schema()


class _PublicRelationExtension(_PublicIdExtension):  # type: ignore[no-untyped-call]
    target_class = PublicRelatedField


def _describe_lookup(schema_class: Any) -> Any:
    """Derive a schema class that knows the public id in its view's path."""

    class PublicLookupSchema(schema_class):  # type: ignore[misc]
        def _resolve_path_parameters(self, variables: list[str]) -> Any:
            parameters = super()._resolve_path_parameters(variables)
            model = get_view_model(self.view)  # type: ignore[no-untyped-call]
            kind = model and kind_of(model, self.view.lookup_field)
            name = self.view.lookup_url_kwarg or self.view.lookup_field
            # A path's "pk" is usually shown as "id".
            if name == "pk" and name not in variables:
                name = "id"
            for parameter in parameters:
                if kind and parameter["name"] == name:
                    parameter["schema"] = kind.json_schema()
            return parameters

    return PublicLookupSchema


class _PublicLookupExtension(OpenApiViewExtension):  # type: ignore[no-untyped-call]
    target_class = PublicLookupMixin
    match_subclasses = True
    priority = -1  # below a project's own

    def view_replacement(self) -> Any:
        view = self.target
        members = {
            "schema": _describe_lookup(type(view.schema))(),
            "__doc__": view.__doc__,
            "__module__": view.__module__,
        }
        return type(view.__name__, (view,), members)
