"""A type for SQLModel: a str that must be an id, and a muid column in a table."""

import warnings
from typing import Annotated, Any, get_args

from sqlalchemy import Column, event
from sqlalchemy.orm import Mapper
from sqlmodel import AutoString, SQLModel

from .pydantic import MARK
from .pydantic import Muid as _PydanticMuid
from .sqlalchemy import Muid as _ColumnType

__all__ = ["Muid"]

_WANTS_COLUMN = object()

Muid = Annotated[_PydanticMuid, _WANTS_COLUMN]


def _mentions(annotation: Any, wanted: object) -> bool:
    """Look through Optional and Annotated too."""
    parts = get_args(annotation)
    return annotation is wanted or any(_mentions(part, wanted) for part in parts)


# SQLModel has no way for a type to name its column, and takes any str for VARCHAR.
@event.listens_for(Mapper, "instrument_class")
def _set_column_types(mapper: Mapper[Any], model: type) -> None:
    if not issubclass(model, SQLModel):
        return
    for name, field in model.model_fields.items():
        column = vars(model).get(name)
        if not isinstance(column, Column) or type(column.type) is not AutoString:
            continue
        annotation = field.rebuild_annotation()
        if _mentions(annotation, _WANTS_COLUMN):
            column.type = _ColumnType()
        elif _mentions(annotation, MARK):
            # Its table may exist already, so the type is not ours to change.
            warnings.warn(
                f"{model.__name__}.{name} is stored as VARCHAR. For a muid column, "
                "import Muid from pgmuid.sqlmodel, not from pgmuid.pydantic. "
                "To keep VARCHAR, pass sa_type=sqlalchemy.String to Field().",
                stacklevel=1,
            )
