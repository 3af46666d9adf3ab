"""Kinds of public id, and the prefixed form.

No message repeats the input, which may be a plain id.
"""

import re
from abc import ABC, abstractmethod
from typing import Any, ClassVar, TypeVar

from ._codec import InvalidMuid, is_valid, parse

_PREFIX = re.compile("[a-z]([a-z_]{0,61}[a-z])?")

# The longest prefix, its underscore, and the digits of a sealed id.
_MAX_LENGTH = 63 + 1 + 22

_Kind = TypeVar("_Kind", bound="Kind")


class Kind(ABC):
    """How the ids of one kind of thing, such as customers, are written in public."""

    __slots__ = ("_match", "_prefix")
    _form: ClassVar[str]
    _digits: ClassVar[int]

    def __init__(self, prefix: str) -> None:
        if not isinstance(prefix, str) or not _PREFIX.fullmatch(prefix):
            raise ValueError(
                "invalid prefix for a public id: A prefix has 1 to 63 characters"
                " of a-z and _, and begins and ends with a letter."
            )
        self._prefix = prefix
        self._match = re.compile(self.pattern).fullmatch

    @property
    def prefix(self) -> str:
        return self._prefix

    @property
    def pattern(self) -> str:
        """A regular expression for the form of these ids, as JSON Schema takes it."""
        return f"^{self._prefix}_[0-9A-Za-z]{{{self._digits}}}$"

    def json_schema(self) -> dict[str, Any]:
        """Describe these ids for JSON Schema and OpenAPI."""
        return {"type": "string", "pattern": self.pattern}

    @abstractmethod
    def format(self, id: str) -> str:
        """Return a plain id's public form."""

    @abstractmethod
    def parse(self, text: str) -> str:
        """Return a public id's plain id, or raise InvalidMuid."""

    def is_valid(self, text: object) -> bool:
        """Tell whether a value is a public id of this kind."""
        try:
            self.parse(text)  # type: ignore[arg-type]
        except InvalidMuid:
            return False
        return True

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._prefix!r}>"

    # Frameworks copy their fields' arguments, and a kind never changes.
    def __deepcopy__(self: _Kind, memo: object) -> _Kind:
        return self

    def _refusal(self, cause: str) -> InvalidMuid:
        return InvalidMuid(f"invalid {self._form} id: {cause}")

    def _digits_of(self, text: object) -> str:
        if not isinstance(text, str):
            raise self._refusal(
                f'Expected a str with the prefix "{self._prefix}",'
                f" not {type(text).__name__}."
            )
        if self._match(text):
            return text[-self._digits :]
        if text[: _MAX_LENGTH + 1].rpartition("_")[0] != self._prefix:
            raise self._refusal(f'The prefix must be "{self._prefix}".')
        raise self._refusal(
            f'The form must be "{self._prefix}_" and {self._digits} characters'
            " of 0-9, A-Z and a-z."
        )


class Prefixed(Kind):
    """Ids that say what they are, such as cus_A2kXZ3W14Yc8Pl20."""

    __slots__ = ()
    _form = "prefixed"
    _digits = 16

    def format(self, id: str) -> str:
        return f"{self._prefix}_{parse(id)}"

    def parse(self, text: str) -> str:
        id = self._digits_of(text)
        if not is_valid(id):
            raise self._refusal("The checksum does not match.")
        return id

    def __reduce__(self) -> tuple[type["Prefixed"], tuple[str]]:
        return type(self), (self._prefix,)


class ParsedId(str):
    """A plain id that was read from a public one.  No request can make such a value.

    Frameworks may hand a value to a second reader, which must tell it from a
    plain id that a client sent.
    """

    kind: Kind

    def __reduce__(self) -> tuple[Any, ...]:
        # A sealed kind cannot be pickled.
        return str, (str(self),)

    def __deepcopy__(self, memo: object) -> "ParsedId":
        return self


def parse_once(kind: Kind, text: Any) -> ParsedId:
    """Parse a public id, unless this kind has already done so."""
    if isinstance(text, ParsedId) and text.kind is kind:
        return text
    id = ParsedId(kind.parse(text))
    id.kind = kind
    return id
