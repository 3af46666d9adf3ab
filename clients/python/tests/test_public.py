import copy
import os
import pickle
import re
import string
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import vectors

import pgmuid
from pgmuid import InvalidMuid, Prefixed
from pgmuid.sealed import Sealed

ID = "A2kXZ3W14Yc8Pl20"
SEALED = "cus_5nOGgUfkU3hqL5TxFykV2B"
KEY = bytes(range(32))
NEW_KEY = bytes(range(1, 33))
CUSTOMER = Sealed("cus", [KEY])


def refusal(kind, value):
    assert not kind.is_valid(value)
    with pytest.raises(InvalidMuid) as caught:
        kind.parse(value)
    message = str(caught.value)
    assert ID not in message and len(message) < 120
    return message


def test_valid_vectors():
    for row in vectors("sealed"):
        id, prefix = row["muid"], row["prefix"]
        for kind, public in [
            (Sealed(prefix, [bytes.fromhex(row["key"])]), row["sealed"]),
            (Prefixed(prefix), f"{prefix}_{id}"),
        ]:
            assert (kind.format(id), kind.parse(public)) == (public, id)
            assert kind.is_valid(public) and re.search(kind.pattern, public)
            assert not re.search(kind.pattern, f"x{public}")


def test_invalid_vectors():
    for row in vectors("sealed-invalid"):
        kind = Sealed(row["prefix"], [bytes.fromhex(row["key"])])
        assert f": The {row['cause']} " in refusal(kind, row["input"])


def test_every_change_of_one_character():
    for place, old in enumerate(SEALED):
        for new in set(string.printable + "é\0\ud800") - {old}:
            refusal(CUSTOMER, SEALED[:place] + new + SEALED[place + 1 :])


@pytest.mark.parametrize("kind", [CUSTOMER, Prefixed("cus")], ids=["sealed", "plain"])
def test_bad_input(kind):
    for value in [ID, f"ord_{ID}", f"cus_x_{ID}", "_" * 10**7, None, 7, b"cus_"]:
        assert re.search('prefix.* "cus"', refusal(kind, value))
    for value in [f"{kind.format(ID)}\n", "cus_" + "z" * 10**7]:
        assert "The form " in refusal(kind, value)
    with pytest.raises(InvalidMuid):
        kind.format(kind.format(ID))


def test_a_typo_in_a_prefixed_id():
    assert "checksum" in refusal(Prefixed("cus"), "cus_A2kXZ3W14Yc8PI20")


def test_rotation():
    rotated = Sealed("cus", [NEW_KEY, KEY])
    assert rotated.format(ID) == Sealed("cus", [NEW_KEY]).format(ID) != SEALED
    assert rotated.parse(SEALED) == rotated.parse(rotated.format(ID)) == ID
    assert "The seal " in refusal(CUSTOMER, rotated.format(ID))


def test_bad_declarations():
    for prefix in ["", "Cus", "_cus", "cus_", "c1", "cus\n", "x" * 64, None]:
        with pytest.raises(ValueError, match="invalid prefix"):
            Prefixed(prefix)
        with pytest.raises(ValueError, match="invalid prefix"):
            Sealed(prefix, [KEY])
    for keys in [[], [b""], [KEY[:16]], [KEY, KEY + b"x"]]:
        with pytest.raises(ValueError, match="invalid key"):
            Sealed("cus", keys)
    for keys in [None, KEY, KEY.hex(), [None], [KEY, "x" * 32], [32]]:
        with pytest.raises(TypeError, match="invalid key"):
            Sealed("cus", keys)


def test_keys_stay_inside():
    key = bytearray(KEY)
    kind = Sealed("cus", [key])
    key[0] = 1
    with ThreadPoolExecutor() as pool:
        assert pool.submit(kind.format, ID).result() == SEALED
    assert repr(kind) == "<Sealed 'cus'>" and not hasattr(kind, "__dict__")
    assert copy.deepcopy(kind).parse(SEALED) == ID
    with pytest.raises(TypeError, match="keys"):
        pickle.dumps(kind)
    assert pickle.loads(pickle.dumps(Prefixed("cus"))).format(ID) == f"cus_{ID}"


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_threads_and_forks():
    ids = [pgmuid.generate() for _ in range(2000)]
    expected = [CUSTOMER.format(id) for id in ids]

    def works():
        sealed = [CUSTOMER.format(id) for id in ids]
        return sealed == expected and [CUSTOMER.parse(s) for s in sealed] == ids

    with ThreadPoolExecutor(8) as pool:
        results = [pool.submit(works) for _ in range(24)]
        for _ in range(3):
            if (child := os.fork()) == 0:
                try:
                    os._exit(0 if works() else 1)
                finally:
                    os._exit(2)
            assert os.waitpid(child, 0)[1] == 0
    assert all(result.result() for result in results)


def test_only_sealing_needs_cryptography():
    program = f"""import sys; sys.modules["cryptography"] = None
import pgmuid; print(pgmuid.Prefixed("cus").format("{ID}"))
import pgmuid.sealed"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert run.stdout.split() == [f"cus_{ID}".encode()]
    assert b'the extra "sealed"' in run.stderr
