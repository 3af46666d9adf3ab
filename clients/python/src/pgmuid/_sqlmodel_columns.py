"""Gives SQLModel's tables muid columns.

SQLModel has no way for a type to name its column, and takes any str for VARCHAR.
"""

from functools import cache
from typing import Any, get_args

from sqlalchemy import Column, event
from sqlalchemy.orm import Mapper
from sqlmodel import AutoString, SQLModel

from .sqlalchemy import Muid


def _has_mark(annotation: Any, mark_class: type) -> bool:
    """Look through Optional and Annotated too."""
    if isinstance(annotation, mark_class):
        return True
    return any(_has_mark(part, mark_class) for part in get_args(annotation))


@cache
def store_as_muid(mark_class: type) -> None:
    """From now on, a field that has such an annotation gets a muid column."""

    @event.listens_for(Mapper, "instrument_class")
    def set_column_types(mapper: Mapper[Any], model: type) -> None:
        if not issubclass(model, SQLModel):
            return
        for name, field in model.model_fields.items():
            column = vars(model).get(name)
            if not isinstance(column, Column) or type(column.type) is not AutoString:
                continue
            if _has_mark(field.rebuild_annotation(), mark_class):
                column.type = Muid()
