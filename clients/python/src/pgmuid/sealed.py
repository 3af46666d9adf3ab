"""Sealed ids, which hide an id's time and order.  Needs the extra "sealed"."""

import hashlib
import struct
import threading
from binascii import crc_hqx
from collections.abc import Iterable
from typing import NoReturn

try:
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'sealed ids need cryptography: install pgmuid with the extra "sealed"',
        name=error.name,
    ) from error

from ._codec import (
    CHECKSUM_BITS,
    CHECKSUM_START,
    LAST_ORDINAL,
    PAIR_CODES,
    PAIRS,
    from_ordinal,
    to_bytes,
)
from ._public import Kind

__all__ = ["Sealed"]

_KEY_LENGTH = 32
_ID_LENGTH = 12
_BLOCK_LENGTH = 16

# As for plain ids, digits are worked on in pairs.
_PAIR_BASE = 62**2
_PAIR_COUNT = 11
_PAIR_VALUES = {code: value for value, code in enumerate(PAIR_CODES)}
_split = struct.Struct(f">{_PAIR_COUNT}H").unpack


def _encode(block: bytes) -> str:
    number = int.from_bytes(block, "big")
    digits = ""
    for _ in range(_PAIR_COUNT):
        digits = PAIRS[number % _PAIR_BASE] + digits
        number //= _PAIR_BASE
    return digits


def _decode(digits: str) -> bytes | None:
    """Return the block, or None if the number is too large for one."""
    number = 0
    for code in _split(digits.encode()):
        number = number * _PAIR_BASE + _PAIR_VALUES[code]
    return number.to_bytes(_BLOCK_LENGTH, "big") if number < 2**128 else None


def _id_in(clear: bytes, tag: bytes) -> str | None:
    """Return the id in a decrypted block, or None if it is no id with this tag."""
    data = clear[:_ID_LENGTH]
    # Bytes followed by their checksum have the checksum 0.
    if not clear.endswith(tag) or crc_hqx(data, CHECKSUM_START):
        return None
    ordinal = int.from_bytes(data, "big") >> CHECKSUM_BITS
    return from_ordinal(ordinal) if ordinal <= LAST_ORDINAL else None


def _cipher(key: bytes) -> Cipher[modes.ECB]:
    if not isinstance(key, bytes | bytearray):
        cause = f"A key is {_KEY_LENGTH} bytes, not {type(key).__name__}."
        raise TypeError(f"invalid key for a sealed id: {cause}")
    if len(key) != _KEY_LENGTH:
        cause = f"The length is {len(key)}, but a key has {_KEY_LENGTH} bytes."
        raise ValueError(f"invalid key for a sealed id: {cause}")
    # ECB on a single block is the bare cipher.
    return Cipher(algorithms.AES256(bytes(key)), modes.ECB())


class _Contexts(threading.local):
    """Open ciphers, which are slow to make and can serve one thread at a time.

    Each thread gets its own.  A shared lock could be left held by a fork.
    """

    def __init__(self, ciphers: list[Cipher[modes.ECB]]) -> None:
        self.encrypt = ciphers[0].encryptor().update
        self.decrypts = [cipher.decryptor().update for cipher in ciphers]


class Sealed(Kind):
    """Encrypted ids, such as cus_5nOGgUfkU3hqL5TxFykV2B.

    Each key is 32 random bytes.  The first seals, and all unseal.
    """

    __slots__ = ("_contexts", "_tag")
    _form = "sealed"
    _digits = 2 * _PAIR_COUNT

    def __init__(self, prefix: str, keys: Iterable[bytes]) -> None:
        super().__init__(prefix)
        if isinstance(keys, str | bytes | bytearray) or not isinstance(keys, Iterable):
            cause = f"Expected a list of keys, not {type(keys).__name__}."
            raise TypeError(f"invalid key for a sealed id: {cause}")
        ciphers = [_cipher(key) for key in keys]
        if not ciphers:
            raise ValueError("invalid key for a sealed id: No key was given.")
        self._contexts = _Contexts(ciphers)
        digest = hashlib.sha256(prefix.encode()).digest()
        self._tag = digest[: _BLOCK_LENGTH - _ID_LENGTH]

    def format(self, id: str) -> str:
        block = self._contexts.encrypt(to_bytes(id) + self._tag)
        return f"{self._prefix}_{_encode(block)}"

    def parse(self, text: str) -> str:
        block = _decode(self._digits_of(text))
        if block is not None:
            for decrypt in self._contexts.decrypts:
                if id := _id_in(decrypt(block), self._tag):
                    return id
        raise self._refusal("The seal does not match.")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Sealed cannot be pickled, since that would store its keys")
