"""A key for SQLAlchemy 2 that works before, during and after muid-migrate's switch."""

from ._type import EitherKey

__all__ = ["EitherKey"]

# Alembic writes a type's module into revisions, which must outlive our layout.
EitherKey.__module__ = __name__
