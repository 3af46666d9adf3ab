"""The catch-up over many indexes, and gen_muid() with it on."""

import re
from functools import partial

from report import interleave, progress, table
from session import Session


def private_kb(db: Session) -> int:
    status = db.run("""
        SELECT pg_read_file('/proc/' || pg_backend_pid() || '/status')""")
    return int(re.findall(r"RssAnon:\s*(\d+)", status)[0])


def indexes(db: Session, rounds: int) -> None:
    rows = []
    made = 0
    for count in (100, 1000, 10000):
        progress(f"  {count} indexes")
        db.run(rf"""
            SELECT format('CREATE TABLE t%s (id muid PRIMARY KEY);
                           INSERT INTO t%1$s VALUES (gen_muid())', n)
            FROM generate_series({made + 1}, {count}) AS n \gexec
            SELECT""")
        made = count
        seconds = []
        for _ in range(rounds):
            fresh = Session()
            before = private_kb(fresh)
            seconds.append(
                fresh.seconds("BEGIN; SELECT muid_generator_catch_up()")
            )
            grown = private_kb(fresh) - before
            locks = fresh.run("""
                SELECT count(*) FROM pg_locks WHERE relation >= 16384""")
            fresh.psql.communicate()
        median = sorted(seconds)[rounds // 2]
        rows.append(
            [
                f"{count:,}",
                f"{median * 1e3:.0f}",
                f"{median / count * 1e6:.0f}",
                f"{grown / 1000:.1f}",
                locks,
            ]
        )
    table(
        "muid_generator_catch_up() in a new connection, an index to a table",
        ["Indexes", "ms", "µs an index", "Memory grows, MB", "Locks kept"],
        rows,
    )


def cost(db: Session, other_host: str, rows: int, rounds: int) -> None:
    """Compare with a second cluster, where muid is preloaded but this off."""
    off = Session("-h", other_host)
    off.run("CREATE EXTENSION muid")
    sessions = {"muid": db, "off": off}
    many = f"""
        SELECT count(gen_muid()) FROM (SELECT generate_series(1, {rows})) n"""
    results = [
        interleave(
            title,
            {
                name: partial(session.repeated, sql, count)
                for name, session in sessions.items()
            },
            rounds * 5,
        )
        for title, sql, count in [
            (f"{rows:,} to a statement", many, 1),
            ("one to a statement", "SELECT gen_muid()", 500),
        ]
    ]
    table(
        "gen_muid() with muid.catch_up on, against off",
        ["Ids", "Ratio"],
        ([r.name, f"{r.ratio('off'):.2f}x"] for r in results),
    )
