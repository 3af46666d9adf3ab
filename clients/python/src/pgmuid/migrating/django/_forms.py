"""Lets a form that was opened before a switch or a revert be sent after it.

Django compares submitted keys with those of objects as text: for a multiple choice,
for an inline's parent, to find what has changed, and to show what was selected.
"""

from functools import cache
from typing import Any

from django import forms
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.forms.models import BaseModelFormSet, InlineForeignKeyField

from ...django._wrapping import Method, wrap
from .._names import Column
from ._lookups import held_by_field
from ._steady import steady_keys


def _changing_key_of(field: Any) -> Any:
    """The model field whose keys a form field takes, if a switch changes them."""
    if isinstance(field, forms.ModelChoiceField):
        model, name = getattr(field.queryset, "model", None), field.to_field_name
    elif isinstance(field, InlineForeignKeyField):
        model, name = field.parent_instance, field.to_field
    else:
        return None
    if model is None:
        return None
    try:
        key = model._meta.pk if name in (None, "pk") else model._meta.get_field(name)
    except FieldDoesNotExist:  # such as an annotation
        return None
    return key if isinstance(held_by_field(key), Column) else None


def _as_objects_have_it(key: Any, data: Any) -> Any:
    if isinstance(data, list | tuple):
        return [_as_objects_have_it(key, item) for item in data]
    if not isinstance(data, str | int):
        return data
    try:
        return str(key.to_python(data))
    except ValidationError:
        return data  # The form field has its own error for this.


def _find_object_of_form(formset: Any, original: Method, key_field: Any) -> Any:
    to_python = original(formset, key_field)
    is_changing = isinstance(held_by_field(key_field), Column)
    return steady_keys()(to_python) if is_changing else to_python


@cache
def watch_forms() -> None:
    usual_data = vars(forms.BoundField)["data"]

    def data(bound: Any) -> Any:
        submitted = usual_data.__get__(bound)
        key = _changing_key_of(bound.field)
        if key is None:
            return submitted
        with steady_keys():
            return _as_objects_have_it(key, submitted)

    forms.BoundField.data = property(data)  # type: ignore[method-assign, assignment]
    wrap(BaseModelFormSet, "_get_to_python")(_find_object_of_form)
