"""New ids, increasing within the process."""

import os
import random
import threading
import time
import weakref
from binascii import crc_hqx

from ._codec import LAST_ORDINAL, PAIRS, from_ordinal

_TICK_NS = max(1, round(time.get_clock_info("time").resolution * 1e9))

# Far less than a fork takes.  Asking for the process id costs a fifth of an id, so
# a run of ids asks only this often.
_FORK_CHECK_NS = 25_000

_generators: "weakref.WeakSet[Generator]" = weakref.WeakSet()


class Generator:
    """Makes ids, each above the last, from any thread and whatever the clock does.

    With a node_id from 0 to 65535, every id carries that number in place of random
    bits.  No two live processes may use the same one.
    """

    def __init__(self, node_id: int | None = None) -> None:
        if node_id is not None and not (type(node_id) is int and 0 <= node_id < 65536):
            raise ValueError(f"node_id must be an int from 0 to 65535, not {node_id!r}")
        self._node_id = node_id
        self._renew()
        _generators.add(self)

    def _renew(self) -> None:
        self._locks: dict[int, threading.Lock] = {}
        self._pid: int | None = None

        # The first six characters change five times a second, so we keep them.
        self._head = (0, "000000")
        self._follow_fork(0)

    def _follow_fork(self, now: int) -> None:
        """Start afresh if this is another process than the one that last asked.

        A fork from C, such as uWSGI's, runs none of Python's fork handlers.
        """
        pid = os.getpid()
        if pid != self._pid:
            # The parent's lock may be held for ever.  Our threads share a new one.
            with self._locks.setdefault(pid, threading.Lock()):
                if pid != self._pid:
                    self._lock = self._locks[pid]
                    self._draw = random.Random().getrandbits  # immune to random.seed()
                    self._last = self._node_id or 0
                    self._pid = pid
        self._checked_at = now
        self._check_due = now + _FORK_CHECK_NS

    def reset(self) -> None:
        """Forget earlier ids, so that the next one follows the clock.  For tests."""
        self._follow_fork(0)
        with self._lock:
            self._last = self._node_id or 0

    def generate(self) -> str:
        """Return a new id."""
        now = time.time_ns()
        # A clock that stands still or steps back cannot rule out a fork.
        if not self._checked_at < now < self._check_due:
            self._follow_fork(now)
        with self._lock:
            last = self._last
            if self._node_id is not None:
                ordinal = max(now << 16 | self._node_id, last + 65536)
            else:
                if _TICK_NS > 1:
                    # Else two processes in one tick would differ in 16 bits only.
                    now += self._draw(64) % _TICK_NS
                ordinal = now << 16
                if ordinal > last:
                    ordinal += self._draw(16)
                elif not (ordinal := last + 1) & 0xFFFF:
                    ordinal += self._draw(16)
            if ordinal > LAST_ORDINAL:
                raise OverflowError("the clock is past the last muid, in the year 2321")
            self._last = ordinal

        number = (ordinal << 16) + crc_hqx(ordinal.to_bytes(10, "big"), 0xFFFF)
        base, head = self._head
        tail = number - base
        if not 0 <= tail < 62**10:
            id = from_ordinal(ordinal)
            self._head = (number - number % 62**10, id[:6])
            return id
        high = tail // 62**4
        low = tail % 62**4
        middle = high % 62**4
        return (
            f"{head}{PAIRS[high // 62**4]}{PAIRS[middle // 3844]}{PAIRS[middle % 3844]}"
            f"{PAIRS[low // 3844]}{PAIRS[low % 3844]}"
        )


def _renew_all() -> None:
    for generator in _generators:
        generator._renew()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_all)

_shared = Generator()
_generate = _shared.generate


def generate() -> str:
    """Return a new id, above all that this function has returned in this process."""
    return _generate()


def reset() -> None:
    """Let generate() follow the clock again, after a test has set it ahead."""
    _shared.reset()
