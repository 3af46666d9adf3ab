"""All that a site needs while muid-migrate changes its keys."""

from .._tables import NotSwitched
from . import _urls  # noqa: F401  (it registers <either_key:...>)
from ._fields import EitherKeyField
from ._object_ids import EitherObjectIdField
from ._operations import AdoptMuidKey, AdoptObjectId
from ._sessions import OldSessionMiddleware
from ._steady import steady_keys

__all__ = [
    "AdoptMuidKey",
    "AdoptObjectId",
    "EitherKeyField",
    "EitherObjectIdField",
    "NotSwitched",
    "OldSessionMiddleware",
    "steady_keys",
]

# Django writes a class's module into migrations, which must outlive our layout.
AdoptMuidKey.__module__ = AdoptObjectId.__module__ = __name__
