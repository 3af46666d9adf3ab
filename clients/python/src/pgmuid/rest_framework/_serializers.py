"""Model serializers in which every field, chosen or declared, shows public ids."""

from typing import TYPE_CHECKING, Any

from django.utils.functional import cached_property
from rest_framework import serializers
from rest_framework.utils.serializer_helpers import BindingDict

from ..django._wrapping import Method, wrap
from ._conversion import make_public, put_in_front
from ._output import texts_in, without_plain_ids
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
    # Set while an override runs.  A column's text may quote an id, and must stay.
    texts_of_fields: set[str] | None = None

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

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if cls.to_representation is not serializers.Serializer.to_representation:
            _search_after_override(cls)


@wrap(serializers.Serializer, "to_representation")
def _search_computed_fields(serializer: Any, original: Method, instance: Any) -> Any:
    """Wrapped where it stands, so as to run inside every override."""
    data = original(serializer, instance)
    if not isinstance(serializer, _ShowsPublicIds):
        return data
    for name in serializer.fields.computed & data.keys():
        author = f'The field "{name}" of {type(serializer).__name__}'
        data[name] = without_plain_ids(data[name], instance, author)
    if (texts := serializer.texts_of_fields) is not None:
        texts.update(texts_in(data))
    return data


def _search_after_override(cls: Any) -> None:
    """An override can add anything to what the fields gave."""
    own = vars(cls).get("to_representation")

    def to_representation(self: Any, instance: Any, *args: Any, **kwargs: Any) -> Any:
        override = own.__get__(self) if own else super(cls, self).to_representation
        if self.texts_of_fields is not None:  # An outer override will be searched.
            return override(instance, *args, **kwargs)
        self.texts_of_fields = trusted = set[str]()
        try:
            data = override(instance, *args, **kwargs)
        finally:
            self.texts_of_fields = None
        author = f"{type(self).__name__}.to_representation()"
        return without_plain_ids(data, instance, author, trusted)

    cls.to_representation = to_representation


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
