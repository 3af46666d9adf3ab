"""Between ids and times, and between ids and UUIDs."""

import re
from datetime import datetime, timedelta, timezone
from uuid import RFC_4122, UUID

from ._codec import LAST_ORDINAL, InvalidMuid, from_ordinal, to_ordinal

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MICROSECOND = timedelta(microseconds=1)
_SLOTS_PER_US = 65_536_000
_SLOTS_PER_MS = 1000 * _SLOTS_PER_US
_RAND_B_VALUES = 16_000_000


def time_of(id: str) -> datetime:
    """Return an id's time in UTC, truncated to microseconds."""
    return _EPOCH + to_ordinal(id) // _SLOTS_PER_US * _MICROSECOND


def _at(time: datetime, offset: int) -> str:
    if time.utcoffset() is None:
        raise ValueError(f"the time {time} has no time zone")
    ordinal = (time - _EPOCH) // _MICROSECOND * _SLOTS_PER_US + offset
    return from_ordinal(min(max(ordinal, 0), LAST_ORDINAL))


def min_at(time: datetime) -> str:
    """Return the first id of a microsecond; outside 1970 to 2321, the nearest id."""
    return _at(time, 0)


def max_at(time: datetime) -> str:
    """Return the last id of a microsecond; outside 1970 to 2321, the nearest id."""
    return _at(time, _SLOTS_PER_US - 1)


def to_uuid(id: str) -> UUID:
    """Return a version 7 UUID with the id's order, which from_uuid turns back."""
    milliseconds, rest = divmod(to_ordinal(id), _SLOTS_PER_MS)
    rand_a, rand_b = divmod(rest, _RAND_B_VALUES)
    return UUID(int=milliseconds << 80 | 7 << 76 | rand_a << 64 | 2 << 62 | rand_b)


def from_uuid(uuid: UUID | str) -> str:
    """Return the id that a UUID was made from, or raise InvalidMuid."""
    if isinstance(uuid, str):
        if not re.fullmatch(r"[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){4}[0-9a-fA-F]{8}", uuid):
            raise InvalidMuid(f"{uuid[:64]!r} is not a UUID")
        uuid = UUID(uuid)
    rand_a, rand_b = uuid.int >> 64 & 0xFFF, uuid.int & (1 << 62) - 1
    ordinal = (uuid.int >> 80) * _SLOTS_PER_MS + rand_a * _RAND_B_VALUES + rand_b
    if uuid.variant != RFC_4122:
        cause = "Its variant is not that of RFC 9562."
    elif uuid.version != 7:
        cause = f"It has version {uuid.version}, not 7."
    elif rand_b >= _RAND_B_VALUES:
        cause = "It was not made from a muid, and has more bits than one can keep."
    elif ordinal > LAST_ORDINAL:
        cause = "Its time is above the range of muid."
    else:
        return from_ordinal(ordinal)
    raise InvalidMuid(f"cannot convert UUID {uuid} to a muid: {cause}")
