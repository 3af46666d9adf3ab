"""Tests that need a server use the database of $PGDATABASE as a template."""

import csv
import os
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


def vectors(name):
    path = Path(__file__).parents[3] / "test" / "vectors" / f"{name}.tsv"
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.fixture(scope="module")
def database(request):
    """A connection to a new database with muid, which PGDATABASE then names."""
    if "MUID_EDITION" not in os.environ:
        pytest.skip("needs a server; run scripts/test --frameworks")
    import psycopg

    template = os.environ["PGDATABASE"]
    name = f"{template}_{request.module.__name__}"
    with psycopg.connect(autocommit=True) as conn:
        conn.execute(f"DROP DATABASE IF EXISTS {name}")
        conn.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        conn.execute(f"ALTER DATABASE {name} SET search_path = public, muid")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PGDATABASE", name)
        with psycopg.connect(autocommit=True) as conn:
            yield conn


def column_types(conn, table):
    query = """SELECT attname, atttypid::regtype::text FROM pg_attribute
               WHERE attrelid = %s::regclass AND attnum > 0"""
    return dict(conn.execute(query, [table]).fetchall())
