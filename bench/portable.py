"""Inserts with the SQL edition beside uuidv7(), as an ordinary role."""

import os
from functools import partial
from pathlib import Path

from clients import seconds_per_run
from report import interleave, table
from session import Session
from speed import KEYS

PEERS = ["muid", "uuid"]


def install(db: Session) -> None:
    """Replace the extension by the SQL edition."""
    script = Path(__file__).parent.parent / "portable" / "muid.sql"
    db.run(f"DROP EXTENSION muid;\n\\i {script}\n")


def inserts(db: Session, rows: int, rounds: int) -> None:
    install(db)
    os.environ["PGUSER"] = "app"
    db.run("""
        CREATE ROLE app LOGIN;
        ALTER SCHEMA bench OWNER TO app;
        ALTER ROLE app SET search_path = bench, muid""")
    app = Session()
    for name in PEERS:
        app.run(f"CREATE TABLE {name}_rows (id {KEYS[name]} PRIMARY KEY)")

    def bulk(name: str) -> float:
        app.run(f"TRUNCATE {name}_rows")
        return app.seconds(f"""
            INSERT INTO {name}_rows
            SELECT FROM generate_series(1, {rows})""") / rows

    def single(protocol: str, name: str) -> float:
        insert = f"INSERT INTO {name}_rows DEFAULT VALUES"
        return seconds_per_run(insert, 1, "-t", "3000", "-M", protocol)

    results = [
        interleave(title, {n: partial(timer, n) for n in PEERS}, rounds)
        for title, timer in [
            ("one row", partial(single, "simple")),
            ("one row, prepared", partial(single, "prepared")),
            (f"{rows:,} rows", partial(bulk)),
        ]
    ]
    table(
        "The SQL edition; microseconds a row",
        ["Insert", "gen_muid()", "uuidv7()", "Cost"],
        (
            [
                r.name,
                *(f"{r.median(name) * 1e6:.1f}" for name in PEERS),
                f"{1 / r.ratio('uuid'):.1f}x",
            ]
            for r in results
        ),
    )
    start = db.run("SELECT pg_current_wal_insert_lsn()")
    app.run(f"SELECT count(gen_muid()) FROM generate_series(1, {rows})")
    written = db.run(f"SELECT pg_current_wal_insert_lsn() - '{start}'")
    print(f"\nWAL for each id: {int(written) / rows:.0f} bytes")
