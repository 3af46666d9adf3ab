"""muid for Django 5.2 or later, with psycopg 3.

Add "pgmuid.django" to INSTALLED_APPS.
"""

from ._database import MuidExtension
from ._field import GenMuid, MuidConverter, MuidField
from ._lookups import MuidTime

__all__ = ["GenMuid", "MuidConverter", "MuidExtension", "MuidField", "MuidTime"]

# Django writes a class's module into migrations, which must outlive our layout.
for _name in __all__:
    globals()[_name].__module__ = __name__
