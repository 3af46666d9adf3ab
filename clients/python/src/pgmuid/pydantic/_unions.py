"""Refuses a union in which a plain id could go to the wrong member."""

from types import NoneType
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel

from ._callers import unions_being_built

# No plain id is taken for one of these, or for a model.
_TYPES_WITHOUT_TEXT = (NoneType, bool, int, float, ...)


def _readers(
    annotation: Any, mark_class: type, aliases: tuple[Any, ...] = ()
) -> set[Any]:
    """All that could read a plain id here: our marks, and str for any other type."""
    parts = get_args(annotation)
    if get_origin(annotation) is Annotated:
        marks = {mark for mark in parts[1:] if isinstance(mark, mark_class)}
        return marks or _readers(parts[0], mark_class, aliases)
    if hasattr(annotation, "__value__"):  # made by a type statement, perhaps recursive
        if annotation in aliases:
            return set()
        return _readers(annotation.__value__, mark_class, (*aliases, annotation))
    if parts:
        return set().union(*(_readers(part, mark_class, aliases) for part in parts))
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return set() if is_model or annotation in _TYPES_WITHOUT_TEXT else {str}


def refuse_ambiguous_unions(mark: Any, mark_class: type) -> None:
    for union in unions_being_built():
        members = {
            frozenset(_readers(member, mark_class)) for member in get_args(union)
        }
        members.discard(frozenset())
        if len(members) > 1 and any(mark in readers for readers in members):
            raise TypeError(
                f'PublicOutput of the kind "{mark.kind.prefix}" cannot be in a union'
                " with another kind or other text, since a plain id does not say what"
                " it is. Give each kind a field of its own."
            )
