import os
import random
import runpy
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from uuid import UUID

import pytest
from support import EXAMPLES, vectors

import pgmuid
from pgmuid import Generator, InvalidMuid, _generator

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
FIRST, LAST = "0000000000000Ezx", "zzzzzzzzzzzzzqcH"
NOW = 1_800_000_000_000_000_000


def fields(id):
    data = pgmuid.to_bytes(id)
    return int.from_bytes(data[:8], "big"), int.from_bytes(data[8:10], "big")


@pytest.fixture
def clock(monkeypatch):
    reading = [NOW]
    monkeypatch.setattr(time, "time_ns", lambda: reading[0])
    monkeypatch.setattr(_generator, "_TICK_NS", 1)
    return reading


def test_valid_vectors():
    for row in vectors("valid"):
        id = row["text"]
        assert pgmuid.is_valid(id) and pgmuid.parse(id) == id
        assert pgmuid.to_bytes(id).hex() == row["hex"]
        assert pgmuid.from_bytes(bytes.fromhex(row["hex"])) == id
        assert pgmuid.to_uuid(id) == UUID(row["uuid"])
        assert pgmuid.from_uuid(row["uuid"]) == id
        made = EPOCH + timedelta(microseconds=int(row["unix_ns"]) // 1000)
        assert pgmuid.time_of(id) == made
        assert pgmuid.min_at(made) <= id <= pgmuid.max_at(made)


def test_invalid_vectors():
    for row in vectors("invalid"):
        with pytest.raises(InvalidMuid, match=row["cause"]):
            if row["form"] == "hex":
                pgmuid.from_bytes(bytes.fromhex(row["input"]))
            else:
                assert not pgmuid.is_valid(row["input"])
                pgmuid.parse(row["input"])


def test_other_values_get_a_short_refusal():
    for value in (None, 42, LAST.encode(), list(LAST), "\ud800" * 16, "z" * 10**7):
        assert not pgmuid.is_valid(value)
        with pytest.raises(InvalidMuid) as error:
            pgmuid.parse(value)
        assert len(str(error.value)) < 250


@pytest.mark.parametrize(
    "uuid, cause",
    [
        ("01a2ae0f-c126-74a2-8ef4-3e1530e300bc", "not made from a muid"),
        ("01a2ae0f-c126-44a2-8000-000000000000", "version 4"),
        ("01a2ae0f-c126-74a2-c000-000000000000", "variant"),
        ("ffffffff-ffff-7000-8000-000000000000", "range"),
        (LAST, "not a UUID"),
    ],
)
def test_foreign_uuids(uuid, cause):
    with pytest.raises(InvalidMuid, match=cause):
        pgmuid.from_uuid(uuid)


def test_bounds():
    assert fields(pgmuid.max_at(EPOCH)) == (999, 65535)
    assert pgmuid.max_at(EPOCH - timedelta(microseconds=1)) == FIRST
    assert pgmuid.min_at(datetime.max.replace(tzinfo=timezone.utc)) == LAST
    with pytest.raises(ValueError, match="no time zone"):
        pgmuid.min_at(datetime(2026, 1, 1))


def test_a_clock_that_stands_and_steps_back(clock):
    generator = Generator()
    first = fields(generator.generate())
    clock[0] = -5
    ids = [generator.generate() for _ in range(65536)]
    assert first[0] == NOW and ids == sorted(set(ids))
    carry = 65535 - first[1]
    assert [fields(id) for id in ids[:carry]] == [
        (NOW, n) for n in range(first[1] + 1, 65536)
    ]
    assert fields(ids[carry])[0] == NOW + 1


def test_every_id_has_its_clock_reading(clock):
    generator = Generator()
    for _ in range(5000):
        clock[0] += random.randrange(1, 10**7)
        assert fields(generator.generate())[0] == clock[0]


def test_node_profile(clock):
    generator = Generator(node_id=0)
    assert [fields(generator.generate()) for _ in range(2)] == [(NOW, 0), (NOW + 1, 0)]
    for bad in (-1, 65536, "7", 7.0, True):
        with pytest.raises(ValueError, match="0 to 65535"):
            Generator(node_id=bad)


def test_the_last_id(clock):
    clock[0] = 11099595973925556393
    generator = Generator(node_id=0xDE00)
    assert generator.generate() == LAST
    with pytest.raises(OverflowError):
        generator.generate()


def test_a_coarse_clock_gets_random_digits(clock, monkeypatch):
    monkeypatch.setattr(_generator, "_TICK_NS", 10**6)
    times = {fields(Generator().generate())[0] for _ in range(100)}
    assert len(times) > 90 and all(NOW <= ns < NOW + 10**6 for ns in times)


def test_threads(clock):
    generate = Generator().generate
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda _: [generate() for _ in range(10_000)], range(8)))
    sys.setswitchinterval(interval)
    assert all(run == sorted(run) for run in runs)
    assert len({id for run in runs for id in run}) == 80_000


def test_forks_do_not_repeat_each_other(clock):
    generator = Generator()
    generator.generate()
    reader, writer = os.pipe()
    for _ in range(8):
        with generator._lock:
            if (child := os.fork()) == 0:
                os.write(writer, generator.generate().encode())
                os._exit(0)
        os.waitpid(child, 0)
    ids = os.read(reader, 128)
    assert len({ids[n : n + 16] for n in range(0, 128, 16)}) > 5


def test_the_core_imports_no_framework():
    script = "import pgmuid, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"django", "sqlalchemy", "pydantic", "psycopg", "asyncpg"} & set(loaded)


def test_example(capsys):
    runpy.run_path(EXAMPLES / "core.py")
    assert f"# {capsys.readouterr().out}" in (EXAMPLES / "core.py").read_text()
