"""What a generator forgets: at a fork that Python is not told of, and at a reset."""

import ctypes
import os
import signal
import time
from datetime import datetime, timezone

import freezegun
import pytest
import time_machine
from time_travel import ids_follow_the_clock  # noqa: F401 (a fixture)

import pgmuid
from pgmuid import Generator

FUTURE = datetime(2130, 1, 1, tzinfo=timezone.utc)
CHILDREN = 8

# As uWSGI forks: Python's handlers do not run.  PyDLL keeps the interpreter's lock.
fork_from_c = ctypes.PyDLL(None).fork


def first_ids_of_children(generator):
    reader, writer = os.pipe()
    generator.generate()
    for _ in range(CHILDREN):
        with generator._lock:
            if (child := fork_from_c()) == 0:
                try:
                    # Waiting for the parent's lock would never end.
                    signal.alarm(10)
                    os.write(writer, generator.generate().encode())
                finally:
                    os._exit(0)
        os.waitpid(child, 0)
    os.close(writer)
    with open(reader) as pipe:
        return [pipe.read(16) for _ in range(CHILDREN)]


@pytest.mark.parametrize("clock", ["running", "standing"])
def test_children_of_a_fork_from_c_draw_their_own_bits(clock, monkeypatch):
    if clock == "standing":
        monkeypatch.setattr(time, "time_ns", lambda: 1_800_000_000_000_000_000)
    ids = first_ids_of_children(Generator())
    assert len({pgmuid.to_bytes(id)[8:10] for id in ids}) > CHILDREN - 3


@pytest.mark.parametrize("travel", [freezegun.freeze_time, time_machine.travel])
def test_reset_returns_from_the_future(travel):
    assert pgmuid.time_of(pgmuid.generate()) < FUTURE
    with travel(FUTURE):
        pgmuid.generate()
    assert pgmuid.time_of(pgmuid.generate()) >= FUTURE
    pgmuid.reset()
    assert pgmuid.time_of(pgmuid.generate()) <= datetime.now(timezone.utc)


def test_reset_keeps_the_node_id():
    generator = Generator(node_id=7)
    with time_machine.travel(FUTURE):
        generator.generate()
    generator.reset()
    id = generator.generate()
    assert pgmuid.time_of(id) < FUTURE and pgmuid.to_bytes(id)[8:10] == b"\0\7"
