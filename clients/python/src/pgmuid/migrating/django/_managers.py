"""Lets a many-to-many manager take either key outside a request too.

It compares the keys that it is given with the stored ones in Python.  So set() would
delete and insert a link that it should keep, and add() would insert one twice.
"""

from functools import cache
from typing import Any

from django.db.models.fields import related_descriptors

from .._names import Column
from ._lookups import held_by_field
from ._steady import steady_keys

_COMPARING_METHODS = ("add", "set")


@cache
def watch_managers() -> None:
    descriptors: Any = related_descriptors
    usual_manager = descriptors.create_forward_many_to_many_manager

    def create_manager(superclass: Any, rel: Any, reverse: bool) -> Any:
        manager = usual_manager(superclass, rel, reverse)
        target = rel.related_model if reverse else rel.model
        if isinstance(held_by_field(target._meta.pk), Column):
            for name in _COMPARING_METHODS:
                setattr(manager, name, steady_keys()(getattr(manager, name)))
        return manager

    descriptors.create_forward_many_to_many_manager = create_manager
