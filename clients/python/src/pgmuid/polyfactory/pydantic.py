"""polyfactory's factory for Pydantic models, with valid ids in Muid fields."""

from typing import Any, TypeVar

from polyfactory.factories import pydantic_factory
from polyfactory.field_meta import FieldMeta
from pydantic import BaseModel

from .. import generate
from ..pydantic._muid import MARK

__all__ = ["ModelFactory"]

_Model = TypeVar("_Model", bound=BaseModel)


class ModelFactory(pydantic_factory.ModelFactory[_Model]):
    """Use this in place of polyfactory's own class of the same name."""

    # The factories that polyfactory makes for nested models derive from this too.
    __is_base_factory__ = True

    @classmethod
    def get_constrained_field_value(
        cls, annotation: Any, field_meta: FieldMeta, *args: Any, **kwargs: Any
    ) -> Any:
        constraints = field_meta.constraints or {}
        if constraints.get("pattern") == MARK.pattern:
            return generate()
        return super().get_constrained_field_value(
            annotation, field_meta, *args, **kwargs
        )
