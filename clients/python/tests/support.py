"""What the tests of every folder share."""

import csv
from pathlib import Path

PROJECT = Path(__file__).parents[3]
EXAMPLES = Path(__file__).parents[1] / "examples"


def vectors(name):
    path = PROJECT / "test" / "vectors" / f"{name}.tsv"
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def column_types(conn, table):
    query = """SELECT attname, atttypid::regtype::text FROM pg_attribute
               WHERE attrelid = %s::regclass AND attnum > 0"""
    return dict(conn.execute(query, [table]).fetchall())
