"""Makes every form show and take the public id of a model that has an id_kind.

Django makes these fields in ModelForm, in formsets and in other packages, with no
setting that names their class.  So their methods are wrapped where they stand.
"""

from itertools import chain
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.models import (
    BaseModelFormSet,
    InlineForeignKeyField,
    ModelChoiceIterator,
)
from django.utils.safestring import SafeData, mark_safe

from .. import InvalidMuid, Kind, is_valid
from ._kinds import given_kind, given_kind_at
from ._names import with_public_ids
from ._wrapping import Method, wrap

# The admin is for staff.  These widgets exchange plain ids with its other pages.
_ADMIN_WIDGETS = {
    ("django.contrib.admin.widgets", name)
    for name in (
        "RelatedFieldWidgetWrapper",
        "ForeignKeyRawIdWidget",
        "AutocompleteMixin",
    )
}


class _Submitted(str):
    """Text from a request.  To format it would seal any id that a client guesses."""


def submitted(data: Any) -> Any:
    if isinstance(data, list | tuple):
        return [submitted(item) for item in data]
    return _Submitted(data) if isinstance(data, str) else data


def shown(kind: Kind | None, value: Any) -> Any:
    if kind is None or isinstance(value, _Submitted) or not is_valid(value):
        return value
    return kind.format(value)


def parsed(kind: Kind, value: Any) -> str:
    try:
        return kind.parse(value)
    except InvalidMuid as error:
        raise ValidationError(str(error), code="invalid") from None


def _kind_of_choices(field: Any) -> Kind | None:
    model = getattr(field.queryset, "model", None)
    kind = given_kind_at(model, field.to_field_name or "pk")
    bases = ((base.__module__, base.__name__) for base in type(field.widget).__mro__)
    return kind if kind and _ADMIN_WIDGETS.isdisjoint(bases) else None


def _naming_public_ids(kind: Kind, find: Method, field: Any, value: Any) -> Any:
    """Django's error repeats the id for which it found no choice."""
    try:
        return find(field, value)
    except ValidationError as error:
        if error.params:
            error.params = {name: shown(kind, id) for name, id in error.params.items()}
        raise


@wrap(forms.ModelChoiceField, "prepare_value")
def _show_choice(field: Any, original: Method, value: Any) -> Any:
    return shown(_kind_of_choices(field), original(field, value))


@wrap(forms.ModelChoiceField, "bound_data")
def _keep_submitted(field: Any, original: Method, data: Any, initial: Any) -> Any:
    is_public = _kind_of_choices(field) is not None
    return original(field, submitted(data) if is_public else data, initial)


def _about(instance: Any, value: Any) -> Any:
    """Leave a label or a message as it is, unless its text has an id."""
    text = str(value)
    public = with_public_ids(text, instance)
    if public == text:
        return value
    return mark_safe(public) if isinstance(value, SafeData) else public


@wrap(ModelChoiceIterator, "choice")
def _show_own_label(choices: Any, original: Method, obj: Any) -> Any:
    # A field's own label_from_instance() need not call the one below.
    value, label = original(choices, obj)
    return value, _about(obj, label)


def _make_error_public(error: Any, instance: Any) -> None:
    # A message with a plural has no text until it is given its parameters.
    (text,) = error.messages
    if (public := _about(instance, text)) != text:
        error.message = public.replace("%", "%%") if error.params else public


@wrap(forms.BaseModelForm, "_update_errors")
def _show_errors_of_model(form: Any, original: Method, errors: Any) -> Any:
    """A model is validated with plain ids, which a foreign key's error repeats."""
    result = original(form, errors)
    for error in chain.from_iterable(form.errors.as_data().values()):
        _make_error_public(error, form.instance)
    return result


@wrap(forms.ModelChoiceField, "label_from_instance")
def _name_choice(field: Any, original: Method, obj: Any) -> Any:
    return with_public_ids(original(field, obj), obj)


@wrap(forms.ModelChoiceField, "to_python")
def _take_choice(field: Any, original: Method, value: Any) -> Any:
    kind = _kind_of_choices(field)
    # A disabled field is given its initial value.
    is_own = field.disabled or hasattr(value, "_meta")
    if kind is None or is_own or value in field.empty_values:
        return original(field, value)
    return _naming_public_ids(kind, original, field, parsed(kind, value))


@wrap(forms.ModelMultipleChoiceField, "clean")
def _clean_choices(field: Any, original: Method, value: Any) -> Any:
    # Django passes these through prepare_value(), which makes initial values public.
    is_submitted = _kind_of_choices(field) is not None and not field.disabled
    return original(field, submitted(value) if is_submitted else value)


@wrap(forms.ModelMultipleChoiceField, "_check_values")
def _take_choices(field: Any, original: Method, value: Any) -> Any:
    kind = _kind_of_choices(field)
    if kind is None:
        return original(field, value)
    ids = [parsed(kind, text) for text in value]
    return _naming_public_ids(kind, original, field, ids)


def _kind_of_parent(field: Any) -> Kind | None:
    if field.parent_instance is None:
        return None
    return given_kind_at(type(field.parent_instance), field.to_field or "pk")


@wrap(InlineForeignKeyField, "prepare_value")
def _show_parent(field: Any, original: Method, value: Any) -> Any:
    return shown(_kind_of_parent(field), original(field, value))


@wrap(InlineForeignKeyField, "bound_data")
def _keep_submitted_parent(
    field: Any, original: Method, data: Any, initial: Any
) -> Any:
    return original(field, submitted(data), initial)


@wrap(InlineForeignKeyField, "clean")
def _take_parent(field: Any, original: Method, value: Any) -> Any:
    kind = _kind_of_parent(field)
    if kind is not None and value not in field.empty_values:
        value = parsed(kind, value)
    return original(field, value)


@wrap(BaseModelFormSet, "_get_to_python")
def _find_object_of_form(formset: Any, original: Method, key_field: Any) -> Any:
    kind = given_kind(key_field)
    form_field = formset.form.base_fields.get(key_field.name)
    # A key that is a relation may have one of the admin's widgets.
    is_inline = key_field == getattr(formset, "fk", None)
    if isinstance(form_field, forms.ModelChoiceField) and not is_inline:
        kind = _kind_of_choices(form_field)
    if kind is None:
        return original(formset, key_field)
    return lambda value: parsed(kind, value)
