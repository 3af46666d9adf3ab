"""polyfactory's factory for SQLAlchemy models, with valid ids in muid columns."""

from collections.abc import Callable
from typing import Any, TypeVar

from polyfactory.factories import sqlalchemy_factory

from .. import generate
from ..sqlalchemy import Muid

__all__ = ["SQLAlchemyFactory"]

_Model = TypeVar("_Model")


class SQLAlchemyFactory(sqlalchemy_factory.SQLAlchemyFactory[_Model]):
    """Use this in place of polyfactory's own class of the same name."""

    # The factories that polyfactory makes for related models derive from this too.
    __is_base_factory__ = True

    @classmethod
    def get_sqlalchemy_types(cls) -> dict[Any, Callable[[], Any]]:
        return {**super().get_sqlalchemy_types(), Muid: generate}
