"""Filters that take public ids, with or without Django REST framework."""

from typing import Any

import django_filters  # type: ignore[import-untyped]
from django import forms
from django.core.exceptions import ImproperlyConfigured
from django_filters.utils import get_model_field  # type: ignore[import-untyped]

from .. import Kind
from ..django._forms import parsed
from ..django._kinds import given_kind_at, kind_of_field

__all__ = ["PublicFilterSet", "PublicIdFilter"]


class _IdField(forms.Field):
    def __init__(self, kind: Kind, **kwargs: Any) -> None:
        self.kind = kind
        super().__init__(**kwargs)

    def to_python(self, value: Any) -> Any:
        return None if value in self.empty_values else parsed(self.kind, value)


class _IdsField(_IdField):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> Any:
        parse = super().to_python
        return [parse(text) for text in value or [] if text]


class PublicIdFilter(django_filters.Filter):  # type: ignore[misc]
    """A filter whose value must be an id of this kind."""

    field_class = _IdField

    def __init__(self, *args: Any, kind: Kind, **kwargs: Any) -> None:
        super().__init__(*args, kind=kind, **kwargs)
        # What drf-spectacular's extend_schema_field() sets, without needing it.
        self._spectacular_annotation = {"field": kind.json_schema()}


class _InFilter(django_filters.BaseInFilter, PublicIdFilter):  # type: ignore[misc]
    pass


class _RangeFilter(django_filters.BaseRangeFilter, PublicIdFilter):  # type: ignore[misc]
    pass


class _AnyOfFilter(PublicIdFilter, django_filters.MultipleChoiceFilter):  # type: ignore[misc]
    """For a relation to many objects, whose parameter can be repeated."""

    field_class = _IdsField


_LIST_FILTERS = {"in": _InFilter, "range": _RangeFilter}

_LOOKUPS_ON_IDS = ("exact", "iexact", "in", "range", "gt", "gte", "lt", "lte")
_FILTERS_WITHOUT_IDS = (
    PublicIdFilter,
    django_filters.BooleanFilter,
    django_filters.OrderingFilter,
)


def _kind_taken_plain(filter: Any, model: Any) -> Kind | None:
    """The kind of the ids that a declared filter would take in their plain form."""
    is_by_time = "time" in f"{filter.field_name}__{filter.lookup_expr}".split("__")
    if is_by_time or isinstance(filter, _FILTERS_WITHOUT_IDS):
        return None
    if issubclass(filter.field_class, forms.ModelChoiceField):
        # As in any form, such a field takes public ids.  Only its schema is missing.
        kind = given_kind_at(model, filter.field_name)
        if kind and not filter.extra.get("to_field_name"):
            filter._spectacular_annotation = {"field": kind.json_schema()}
        return None
    return given_kind_at(model, filter.field_name)


def _made_public(name: str, filter: Any, model: Any) -> Any:
    kind = _kind_taken_plain(filter, model)
    if kind is None:
        return filter
    is_text = filter.field_class is forms.Field or issubclass(
        filter.field_class, forms.CharField
    )
    is_usual = type(filter).filter is django_filters.Filter.filter
    if not (is_text and is_usual and filter.lookup_expr in _LOOKUPS_ON_IDS):
        raise ImproperlyConfigured(
            f'The filter "{name}" would take plain ids of {model._meta.label}.'
            " Declare it as a PublicIdFilter, which compares whole ids."
        )
    is_list = isinstance(filter, django_filters.BaseCSVFilter)
    public = (_LIST_FILTERS[filter.lookup_expr] if is_list else PublicIdFilter)(
        filter.field_name,
        lookup_expr=filter.lookup_expr,
        kind=kind,
        label=filter._label,
        method=filter.method,
        distinct=filter.distinct,
        exclude=filter.exclude,
        **{k: v for k, v in filter.extra.items() if k in ("required", "help_text")},
    )
    public.model, public.parent = model, getattr(filter, "parent", None)
    return public


def _all_made_public(filters: dict[str, Any], model: Any) -> dict[str, Any]:
    return {name: _made_public(name, filter, model) for name, filter in filters.items()}


class PublicFilterSet(django_filters.FilterSet):  # type: ignore[misc]
    """A FilterSet whose filters on keys and relations take public ids."""

    @classmethod
    def get_filters(cls) -> Any:
        return _all_made_public(super().get_filters(), cls._meta.model)

    def get_form_class(self) -> Any:
        # A set may have no model but its queryset's, or add filters as it starts.
        self.filters.update(_all_made_public(self.filters, self.queryset.model))
        return super().get_form_class()

    @classmethod
    def filter_for_lookup(cls, field: Any, lookup_type: str) -> Any:
        kind = None if lookup_type == "isnull" else kind_of_field(field)
        if kind is None:
            return super().filter_for_lookup(field, lookup_type)
        is_to_many = bool(field.many_to_many or field.one_to_many)
        default = _AnyOfFilter if is_to_many else PublicIdFilter
        arguments = {"kind": kind, "distinct": is_to_many}
        return _LIST_FILTERS.get(lookup_type, default), arguments


def _refuse_plain_filters(filter_set: Any, model: Any) -> None:
    """An ordinary FilterSet leaves its filters as they are."""
    for name, filter in filter_set.base_filters.items():
        if name in filter_set.declared_filters:
            kind = _kind_taken_plain(filter, model)
        elif filter.lookup_expr == "isnull":
            kind = None
        else:
            kind = kind_of_field(get_model_field(model, filter.field_name))
        if kind is not None:
            raise ImproperlyConfigured(
                f'The filter "{name}" of {filter_set.__name__} would take plain ids.'
                " Derive that class from PublicRestFilterSet."
            )


if _rest := getattr(django_filters, "rest_framework", None):
    __all__ += ["PublicFilterBackend", "PublicRestFilterSet"]

    class PublicRestFilterSet(PublicFilterSet, _rest.FilterSet):  # type: ignore[misc, name-defined]
        """The same for Django REST framework, which reads booleans differently."""

    class PublicFilterBackend(_rest.DjangoFilterBackend):  # type: ignore[misc, name-defined]
        """Makes a view's filterset_fields take public ids."""

        filterset_base = PublicRestFilterSet

        def get_filterset_class(self, view: Any, queryset: Any = None) -> Any:
            filter_set = super().get_filterset_class(view, queryset)
            if filter_set is not None and not issubclass(filter_set, PublicFilterSet):
                model = filter_set._meta.model or getattr(queryset, "model", None)
                _refuse_plain_filters(filter_set, model)
            return filter_set
