"""All that a site needs while muid-migrate changes its keys."""

from .._tables import NotSwitched
from ._fields import EitherKeyField, EitherObjectIdField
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
