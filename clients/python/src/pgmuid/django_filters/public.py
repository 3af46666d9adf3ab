"""Filters that take public ids, with or without Django REST framework."""

from typing import Any

import django_filters  # type: ignore[import-untyped]
from django import forms
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django_filters.utils import get_model_field  # type: ignore[import-untyped]

from .. import InvalidMuid, Kind
from ..django.public import kind_of_field

__all__ = ["PublicFilterSet", "PublicIdFilter"]


class _IdField(forms.Field):
    def __init__(self, kind: Kind, **kwargs: Any) -> None:
        self.kind = kind
        super().__init__(**kwargs)

    def to_python(self, value: Any) -> Any:
        if value in self.empty_values:
            return None
        try:
            return self.kind.parse(value)
        except InvalidMuid as error:
            raise ValidationError(str(error), code="invalid") from None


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


class PublicFilterSet(django_filters.FilterSet):  # type: ignore[misc]
    """A FilterSet whose filters on keys and relations take public ids."""

    @classmethod
    def filter_for_lookup(cls, field: Any, lookup_type: str) -> Any:
        kind = None if lookup_type == "isnull" else kind_of_field(field)
        if kind is None:
            return super().filter_for_lookup(field, lookup_type)
        is_to_many = bool(field.many_to_many or field.one_to_many)
        default = _AnyOfFilter if is_to_many else PublicIdFilter
        arguments = {"kind": kind, "distinct": is_to_many}
        return _LIST_FILTERS.get(lookup_type, default), arguments


def _refuse_plain_filters(filter_set: Any) -> None:
    """An ordinary FilterSet makes filters on keys and relations that take plain ids."""
    for name, filter in filter_set.base_filters.items():
        if name in filter_set.declared_filters or filter.lookup_expr == "isnull":
            continue
        if kind_of_field(get_model_field(filter_set._meta.model, filter.field_name)):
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
                _refuse_plain_filters(filter_set)
            return filter_set
