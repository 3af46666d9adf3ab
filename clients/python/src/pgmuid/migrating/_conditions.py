"""Which conditions mean the same with old keys and with muids.

Only equality does: a switch keeps neither a key's order nor its digits.  Each
framework's adapter says what an operand holds, and the rule is applied here.
"""

from collections.abc import Iterable
from enum import Enum, auto

from ._names import Column


class Holds(Enum):
    """What an operand holds, if not the keys of one Column."""

    NULL = auto()
    ANY_KEY = auto()  # a generic relation's object_id
    MADE_OF_KEY = auto()  # such as a cast, a sum or a maximum
    NO_KEY = auto()


Operand = Column | Holds


def one_of(operands: Iterable[Operand]) -> Operand:
    """What an expression holds whose value is one of these, as with COALESCE."""
    distinct = set(operands) - {Holds.NULL}
    if len(distinct) > 1:
        return Holds.MADE_OF_KEY
    return distinct.pop() if distinct else Holds.NULL


def made_of(operands: Iterable[Operand]) -> Operand:
    """What an expression holds that computes its value from these."""
    has_key = set(operands) - {Holds.NULL, Holds.NO_KEY}
    return Holds.MADE_OF_KEY if has_key else Holds.NO_KEY


def survives_switch(left: Operand, right: Operand, *, is_equality: bool) -> bool:
    """Whether a comparison finds the same rows before a switch and after it."""
    if made_of([left, right]) is Holds.NO_KEY:
        return True
    sides = {left, right} - {Holds.NULL}
    if not is_equality or sides & {Holds.MADE_OF_KEY, Holds.NO_KEY}:
        return False
    return len(sides - {Holds.ANY_KEY}) <= 1
