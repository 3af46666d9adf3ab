"""The manual's ways to read ids into tools for analysis."""

import os
import runpy

import polars as pl
import pytest
from support import EXAMPLES

import pgmuid

OLD, NEW = "9rMegDyH7MukvRLc", "A2kXZ3W14Yc8Pl20"
ROWS = [(OLD, OLD, [OLD]), (NEW, OLD, [OLD, NEW])]


@pytest.fixture(scope="module", autouse=True)
def items(database):
    database.execute("CREATE TABLE items (id muid, parent_id muid, refs muid[])")
    for row in reversed(ROWS):
        database.execute("INSERT INTO items VALUES (%s, %s, %s)", row)
    login = "{PGUSER}:{PGPASSWORD}@{PGHOST}:{PGPORT}/{PGDATABASE}".format(**os.environ)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DATABASE_URL", f"postgresql://{login}")
        yield


def test_pandas():
    frame = runpy.run_path(EXAMPLES / "with_pandas.py")["frame"]
    expected = [(*row, pgmuid.time_of(row[0])) for row in ROWS]
    assert list(frame.itertuples(index=False, name=None)) == expected


def test_polars():
    assert runpy.run_path(EXAMPLES / "with_polars.py")["frame"].rows() == ROWS


def test_polars_needs_the_cast():
    def read():
        return pl.read_database_uri("SELECT id FROM items", os.environ["DATABASE_URL"])

    if os.environ["MUID_EDITION"] == "sql":
        assert sorted(read()["id"]) == [OLD, NEW]
    else:
        # A panic of Rust's is no Exception.
        with pytest.raises(BaseException, match="not implemented: muid"):
            read()
