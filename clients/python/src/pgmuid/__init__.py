"""Make, check and convert µIDs, the ids of PostgreSQL's muid type.

An id is a plain string of 16 characters.
"""

from ._codec import InvalidMuid, from_bytes, is_valid, parse, to_bytes
from ._convert import from_uuid, max_at, min_at, time_of, to_uuid
from ._generator import Generator, generate, reset
from ._public import Kind, Prefixed

__all__ = [
    "Generator",
    "InvalidMuid",
    "Kind",
    "Prefixed",
    "from_bytes",
    "from_uuid",
    "generate",
    "is_valid",
    "max_at",
    "min_at",
    "parse",
    "reset",
    "time_of",
    "to_bytes",
    "to_uuid",
]

# Django writes a default's module into migrations, which must outlive our layout.
generate.__module__ = InvalidMuid.__module__ = __name__
