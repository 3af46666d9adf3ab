"""Model serializers in which every field, chosen or declared, shows public ids."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ImproperlyConfigured
from django.db.models import QuerySet
from django.utils.functional import cached_property
from rest_framework import serializers
from rest_framework.utils.serializer_helpers import BindingDict

from ..django._names import owner_of_plain_id, with_public_ids
from ._conversion import make_public, put_in_front
from ._sources import member_of, source_of
from ._views import refuse_plain_ids_in_view

if TYPE_CHECKING:
    _Serializer = serializers.Serializer[Any]
    _ModelSerializer = serializers.ModelSerializer[Any]
    _HyperlinkedSerializer = serializers.HyperlinkedModelSerializer[Any]
else:
    _Serializer = object
    _ModelSerializer = serializers.ModelSerializer
    _HyperlinkedSerializer = serializers.HyperlinkedModelSerializer


class _PublicFields(BindingDict):
    """Makes each field public as it is bound, even one that is added later."""

    def __init__(self, serializer: Any, model: Any) -> None:
        super().__init__(serializer)
        self.model = model
        self.computed: set[str] = set()  # fields whose output must be searched

    def __setitem__(self, name: str, field: Any) -> None:
        super().__setitem__(name, field)
        self.adopt(name, field)

    def adopt(self, name: str, field: Any) -> None:
        self.fields[name] = field
        source = source_of(self.model, field.source_attrs)
        member = member_of(field)
        if isinstance(member, serializers.Serializer):
            _make_nested_public(member, source.model)
            return
        serializer: Any = self.serializer
        is_declared = name not in serializer.built_fields
        if not make_public(member, name, source, is_declared=is_declared):
            self.computed.add(name)


def _make_nested_public(serializer: Any, model: Any) -> None:
    if isinstance(serializer, _ShowsPublicIds):
        return
    put_in_front(_ShowsPublicIds, serializer)
    serializer.source_model = model
    # Its own __init__() may have bound its fields already.
    if (bound := vars(serializer).pop("fields", None)) is not None:
        serializer.fields = _PublicFields(serializer, serializer.shown_model())
        for name, field in bound.items():
            serializer.fields.adopt(name, field)


class _ShowsPublicIds(_Serializer):
    shows_public_ids = True
    source_model: Any = None  # for a nested serializer that names no model
    built_fields: frozenset[str] = frozenset()

    def shown_model(self) -> Any:
        return getattr(getattr(self, "Meta", None), "model", self.source_model)

    @cached_property
    def fields(self) -> _PublicFields:
        model = self.shown_model()
        unbound = self.get_fields()
        if isinstance(self, serializers.ModelSerializer):
            self.built_fields = frozenset(unbound.keys() - self._declared_fields.keys())
        fields = _PublicFields(self, model)
        fields.update(unbound)
        return fields

    def to_representation(self, instance: Any) -> Any:
        data = super().to_representation(instance)
        for name in self.fields.computed & data.keys():
            data[name] = self._searched(name, data[name], instance)
        return data

    def _searched(self, name: str, value: Any, instance: Any) -> Any:
        """Make public the ids of this object and its relations; refuse any other."""
        if isinstance(value, dict):
            return {
                self._searched(name, key, instance): self._searched(
                    name, item, instance
                )
                for key, item in value.items()
            }
        if isinstance(value, list | tuple | set | QuerySet | Iterator):
            return [self._searched(name, item, instance) for item in value]
        if not isinstance(value, str):
            return value
        text = with_public_ids(value, instance)
        if owner := owner_of_plain_id(text):
            raise ImproperlyConfigured(
                f'The field "{name}" of {type(self).__name__} would show a plain id of'
                f" {owner._meta.label}. Write it with that model's id_kind.format()."
            )
        return text


class PublicModelSerializer(_ShowsPublicIds, _ModelSerializer):
    """A ModelSerializer whose key and relations are public ids."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        view = (kwargs.get("context") or {}).get("view")
        model = self.shown_model()
        # A method field may pass its context on to the serializer of another model.
        if getattr(getattr(view, "queryset", None), "model", model) is model:
            refuse_plain_ids_in_view(view, model)


class PublicHyperlinkedModelSerializer(PublicModelSerializer, _HyperlinkedSerializer):
    """A HyperlinkedModelSerializer whose links hold public ids."""
