"""Model serializers that choose the public field for every muid."""

from typing import TYPE_CHECKING, Any

from django.core.exceptions import FieldDoesNotExist
from django.db import models
from rest_framework import serializers

from .. import Kind
from ..django.public import kind_of, kind_of_field
from . import MuidField
from ._fields import (
    PublicHyperlinkedIdentityField,
    PublicHyperlinkedRelatedField,
    PublicIdField,
    PublicRelatedField,
)

if TYPE_CHECKING:
    _ModelSerializer = serializers.ModelSerializer[Any]
    _HyperlinkedSerializer = serializers.HyperlinkedModelSerializer[Any]
else:
    _ModelSerializer = serializers.ModelSerializer
    _HyperlinkedSerializer = serializers.HyperlinkedModelSerializer

_Recipe = tuple[Any, dict[str, Any]]  # a field's class and its arguments

# The first class that a field derives from counts.
_PUBLIC_FIELDS = {
    MuidField: PublicIdField,
    serializers.ReadOnlyField: PublicIdField,
    serializers.PrimaryKeyRelatedField: PublicRelatedField,
    serializers.HyperlinkedIdentityField: PublicHyperlinkedIdentityField,
    serializers.HyperlinkedRelatedField: PublicHyperlinkedRelatedField,
}


def _made_public(recipe: _Recipe, kind: Kind | None) -> _Recipe:
    if kind is None:
        return recipe
    field_class, arguments = recipe
    for plain, public in _PUBLIC_FIELDS.items():
        if issubclass(field_class, plain):
            arguments.pop("allow_blank", None)
            return public, {**arguments, "kind": kind}
    raise TypeError(f"{field_class.__name__} cannot show public ids")


class PublicModelSerializer(_ModelSerializer):
    """A ModelSerializer whose key and relations are public ids."""

    def build_standard_field(self, field_name: str, model_field: Any) -> _Recipe:
        kind = kind_of_field(model_field)
        recipe = super().build_standard_field(field_name, model_field)
        return _made_public(recipe, kind)

    def build_relational_field(self, field_name: str, relation_info: Any) -> _Recipe:
        field = relation_info.model_field or relation_info.related_model._meta.pk
        recipe = super().build_relational_field(field_name, relation_info)
        return _made_public(recipe, kind_of_field(field))

    def build_property_field(
        self, field_name: str, model_class: type[models.Model]
    ) -> _Recipe:
        """A foreign key's column, such as customer_id, counts as a property."""
        field_class, arguments = super().build_property_field(field_name, model_class)
        try:
            kind = kind_of(model_class, field_name)
        except FieldDoesNotExist:
            return field_class, arguments
        return _made_public((field_class, {**arguments, "read_only": True}), kind)

    def build_url_field(
        self, field_name: str, model_class: type[models.Model]
    ) -> _Recipe:
        recipe = super().build_url_field(field_name, model_class)
        return _made_public(recipe, kind_of(model_class))

    def build_nested_field(
        self, field_name: str, relation_info: Any, nested_depth: int
    ) -> _Recipe:
        nested, arguments = super().build_nested_field(
            field_name, relation_info, nested_depth
        )
        return type(nested.__name__, (PublicModelSerializer, nested), {}), arguments


class PublicHyperlinkedModelSerializer(PublicModelSerializer, _HyperlinkedSerializer):
    """A HyperlinkedModelSerializer whose links hold public ids."""
