"""Public ids in Django REST framework.

Models and validated data hold plain ids.  Requests and responses hold the public
form that each model's id_kind gives.
"""

from ._fields import (
    PublicHyperlinkedIdentityField,
    PublicHyperlinkedRelatedField,
    PublicIdField,
    PublicRelatedField,
)
from ._serializers import PublicHyperlinkedModelSerializer, PublicModelSerializer
from ._views import PublicCursorPagination, PublicLookupMixin

__all__ = [
    "PublicCursorPagination",
    "PublicHyperlinkedIdentityField",
    "PublicHyperlinkedModelSerializer",
    "PublicHyperlinkedRelatedField",
    "PublicIdField",
    "PublicLookupMixin",
    "PublicModelSerializer",
    "PublicRelatedField",
]
