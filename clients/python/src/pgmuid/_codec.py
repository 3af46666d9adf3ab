"""Between an id's text, its bytes and its ordinal.

An ordinal is the id without its checksum: nanoseconds * 65536 + discriminator.
"""

import re
import struct
from binascii import crc_hqx

ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
LAST_ORDINAL = 31**16 - 1
CHECKSUM_BITS = 16
CHECKSUM_START = 0xFFFF

# Two characters at a time, as lookups cost less than arithmetic.
PAIRS = [a + b for a in ALPHABET for b in ALPHABET]
PAIR_CODES = struct.unpack(">3844H", "".join(PAIRS).encode())
_P0, _P1, _P2, _P3, _P4, _P5, _P6, _P7 = (
    dict(zip(PAIR_CODES, range(0, 3844 * 3844**place, 3844**place), strict=True))
    for place in range(8)
)
_split = struct.Struct(">8H").unpack

_SHAPES = [
    ("\ufeff", "The text begins with a byte-order mark."),
    (r"\s", "The text begins with whitespace."),
    (r".{65}", "The length is over 64, but a muid has 16 characters."),
    (r".*\s\Z", "The text ends with whitespace."),
    (r"[\da-f]{8}(-?[\da-f]{4}){4}[\da-f]{8}\Z", "The text looks like a UUID."),
    (r"\d{4}-\d\d-\d\d|\d\d[./]\d\d[./]\d{4}", "The text looks like a time."),
    (r"\\x", "The text looks like bytea."),
]


class InvalidMuid(ValueError):
    """A value is not an id.  The message names the cause."""


def _explain(text: str) -> str:
    for pattern, cause in _SHAPES:
        if re.match(pattern, text, re.ASCII | re.DOTALL | re.IGNORECASE):
            return cause
    for position, character in enumerate(text, 1):
        if character not in ALPHABET:
            return (
                f"The character {character!a} at position {position}"
                " is not one of 0-9, A-Z and a-z."
            )
    if len(text) != 16:
        return f"The length is {len(text)}, but a muid has 16 characters."
    if text.islower() or text.isupper():
        return (
            "The checksum does not match. All letters are in"
            f" {'lower' if text.islower() else 'upper'} case,"
            " but a muid is case-sensitive."
        )
    return "The checksum does not match."


def _refusal(text: object) -> InvalidMuid:
    if not isinstance(text, str):
        return InvalidMuid(f"invalid muid: expected a str, not {type(text).__name__}")
    more = "..." if len(text) > 64 else ""
    return InvalidMuid(f"invalid muid {text[:64]!r}{more}: {_explain(text[:65])}")


def to_bytes(id: str) -> bytes:
    """Return an id's 12 bytes."""
    try:
        if len(id) == 16:
            a, b, c, d, e, f, g, h = _split(id.encode())
            number = _P0[h] + _P1[g] + _P2[f] + _P3[e] + _P4[d] + _P5[c] + _P6[b]
            data = (number + _P7[a]).to_bytes(12, "big")
            # Bytes followed by their checksum have the checksum 0.
            if not crc_hqx(data, CHECKSUM_START):
                return data
    except (AttributeError, KeyError, TypeError, UnicodeError, struct.error):
        pass
    raise _refusal(id)


def parse(text: str) -> str:
    """Return the text if it is an id, or else raise InvalidMuid."""
    to_bytes(text)
    return text


def is_valid(text: object) -> bool:
    """Tell whether a value is an id.  Nothing is trimmed, and case matters."""
    try:
        to_bytes(text)  # type: ignore[arg-type]
    except InvalidMuid:
        return False
    return True


def to_ordinal(id: str) -> int:
    return int.from_bytes(to_bytes(id), "big") >> CHECKSUM_BITS


def from_ordinal(ordinal: int) -> str:
    checksum = crc_hqx(ordinal.to_bytes(10, "big"), CHECKSUM_START)
    number = ordinal << CHECKSUM_BITS | checksum
    high, low = divmod(number, 62**8)
    a, b = divmod(high, 62**4)
    c, d = divmod(low, 62**4)
    return (
        f"{PAIRS[a // 3844]}{PAIRS[a % 3844]}{PAIRS[b // 3844]}{PAIRS[b % 3844]}"
        f"{PAIRS[c // 3844]}{PAIRS[c % 3844]}{PAIRS[d // 3844]}{PAIRS[d % 3844]}"
    )


def from_bytes(data: bytes | bytearray | memoryview) -> str:
    """Return the id that has these 12 bytes, or raise InvalidMuid."""
    length = memoryview(data).nbytes
    if length != 12:
        cause = f"The length is {length}, but a muid has 12 bytes."
    elif (number := int.from_bytes(data, "big")) >= 62**16:
        cause = "The value is above the range of muid."
    elif crc_hqx(data, CHECKSUM_START):
        cause = "The checksum does not match."
    else:
        return from_ordinal(number >> CHECKSUM_BITS)
    raise InvalidMuid(f"invalid bytes for a muid: {cause}")
