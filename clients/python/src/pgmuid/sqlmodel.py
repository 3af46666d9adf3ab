"""A type for SQLModel: a str that must be an id, and a muid column in a table."""

from ._sqlmodel_columns import store_as_muid
from .pydantic._muid import IdMark, Muid

__all__ = ["Muid"]

# The type does this itself, but too late for a model with defer_build.
store_as_muid(IdMark)
