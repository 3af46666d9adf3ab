"""Serializer fields for public ids, relations and links."""

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import models
from rest_framework import serializers
from rest_framework.relations import Hyperlink

from .. import InvalidMuid, Kind
from .._public import parse_once
from ..django._kinds import kind_of
from ..django._names import with_public_ids

if TYPE_CHECKING:
    _Field = serializers.Field[str, str, str, Any]
    _RelatedField = serializers.RelatedField[Any, Any, Any]
    _HyperlinkedField = serializers.HyperlinkedRelatedField[Any]
else:
    _Field = serializers.Field
    _RelatedField = serializers.RelatedField
    _HyperlinkedField = serializers.HyperlinkedRelatedField


class _OfKind:
    def __init__(self, kind: Kind, **kwargs: Any) -> None:
        self.kind = kind
        super().__init__(**kwargs)

    def _parse(self, data: Any) -> str:
        try:
            return parse_once(self.kind, data)
        except InvalidMuid as error:
            raise serializers.ValidationError(str(error), code="invalid") from None


class _RelationOfKind(_OfKind):
    def display_value(self, instance: models.Model) -> str:
        """Name an object in HTML, where a model's default name would show its key."""
        return with_public_ids(str(instance), instance)


class PublicIdField(_OfKind, _Field):
    """An id of this kind."""

    def to_internal_value(self, data: Any) -> str:
        return self._parse(data)

    def to_representation(self, value: str) -> str:
        return self.kind.format(value)


class PublicRelatedField(_RelationOfKind, _RelatedField):
    """A related object, by its key, which is of this kind."""

    default_error_messages = {"does_not_exist": 'No object has the id "{id}".'}

    def use_pk_only_optimization(self) -> bool:
        return True

    def to_internal_value(self, data: Any) -> Any:
        queryset: Any = self.get_queryset()
        try:
            return queryset.get(pk=self._parse(data))
        except ObjectDoesNotExist:
            # Our message has {id}, and PrimaryKeyRelatedField's has {pk_value}.
            self.fail("does_not_exist", id=data, pk_value=data)

    def to_representation(self, value: Any) -> str:
        return self.kind.format(value.pk)


class PublicHyperlinkedRelatedField(_RelationOfKind, _HyperlinkedField):
    """A related object, by the URL of a view that takes public ids."""

    def _holds_id(self, model: type[models.Model]) -> bool:
        """A link by another field than the key, such as a slug, holds none."""
        return self.lookup_field == "pk" or bool(kind_of(model, self.lookup_field))

    def get_url(self, obj: Any, *args: Any, **kwargs: Any) -> str | None:
        value = getattr(obj, self.lookup_field)
        if value is not None and self._holds_id(type(obj)):
            obj = SimpleNamespace(**{self.lookup_field: self.kind.format(value)})
        return super().get_url(obj, *args, **kwargs)

    def get_object(self, view_name: str, view_args: Any, view_kwargs: Any) -> Any:
        value = view_kwargs[self.lookup_url_kwarg]
        queryset: Any = self.get_queryset()
        if self._holds_id(queryset.model):
            value = self._parse(value)
        return super().get_object(view_name, view_args, {self.lookup_url_kwarg: value})

    def to_representation(self, value: Any) -> Any:
        # The admin renderer shows the object behind a link, and so its plain key.
        link = super().to_representation(value)
        return link and Hyperlink(link, str(link))


class PublicHyperlinkedIdentityField(
    PublicHyperlinkedRelatedField, serializers.HyperlinkedIdentityField
):
    """The object's own URL."""
