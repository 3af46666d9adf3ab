"""Dropping expired partitions, beside DROP TABLE and beside a writer."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import portable
from report import interleave, progress, table
from session import Session

FEW = 100

# Each day has a partition, and the last is tomorrow's.
TODAY = "date_trunc('day', now())"


def create_table(db: Session, count: int) -> None:
    progress(f"  creating {count} partitions")
    db.run(f"""
        SET timezone = 'UTC';
        CREATE TABLE log (id muid PRIMARY KEY DEFAULT gen_muid(), line text)
            PARTITION BY RANGE (id);
        SELECT count(*) FROM muid_add_partitions('log',
            {TODAY} - interval '{count} days', {TODAY}, '1 day');
        SELECT count(*) FROM muid_maintain_partitions('log', '1 day', '1 day');
        ANALYZE pg_class, pg_inherits, pg_constraint""")


def upkeep(kept_days: int) -> str:
    """A call that keeps so many whole days before today."""
    return f"""
        SELECT count(*) FROM muid_maintain_partitions('log', '1 day', '0',
            keep => now() - {TODAY} + interval '{kept_days} days')"""


def undone(db: Session, sql: str) -> float:
    """Return the CPU time of statements, and roll them back."""
    db.run("BEGIN")
    seconds = db.cpu_seconds(sql)
    db.run("ROLLBACK")
    return seconds


def compare(db: Session, count: int, due: int, rounds: int) -> list[str]:
    names = db.run(f"""
        SELECT array_agg(partition)
        FROM (SELECT partition FROM muid_partitions('log') LIMIT {due}) due""")
    plain = f"""
        DO $$
        DECLARE
            name text;
        BEGIN
            FOREACH name IN ARRAY '{names}'::text[] LOOP
                EXECUTE 'DROP TABLE ' || name;
            END LOOP;
        END $$"""
    dropped = db.run(f"BEGIN; {upkeep(count - due)}; ROLLBACK")
    if int(dropped) != due:
        raise SystemExit(f"bench: dropped {dropped} partitions, not {due}")

    result = interleave(
        f"{due:,} of {count:,}",
        {
            "muid": partial(undone, db, upkeep(count - due)),
            "idle": partial(undone, db, upkeep(count)),
            "plain": partial(undone, db, plain),
        },
        rounds,
    )
    call, idle, ddl = map(result.median, ["muid", "idle", "plain"])
    return [
        result.name,
        *(f"{seconds * 1e3:.0f}" for seconds in (ddl, call, idle)),
        f"{call / ddl:.2f}x",
        f"{(call - idle) / ddl:.2f}x",
    ]


def beside_writer(db: Session, search_path: str) -> list[str]:
    """Drop all that is older than today, and time each insert meanwhile."""

    def drop_all() -> int:
        calls = 0
        while int(db.run(upkeep(0))) > 0:
            calls += 1
        return calls

    writer = Session()
    insert = "INSERT INTO log DEFAULT VALUES"
    writer.run(f"SET search_path = {search_path}; {insert}")
    longest = 0.0
    with ThreadPoolExecutor() as pool:
        calls = pool.submit(drop_all)
        while not calls.done():
            longest = max(longest, writer.seconds(insert))
    writer.psql.communicate()
    return [str(calls.result()), f"{longest * 1e3:.0f}"]


def drops(db: Session, count: int, rounds: int) -> None:
    search_path = "bench, public, muid"
    costs = []
    waits = []
    db.run(f"SET search_path = {search_path}; SET client_min_messages = error")
    for edition in ("extension", "SQL"):
        if edition == "SQL":
            portable.install(db)
        create_table(db, count)
        costs.append([edition, *compare(db, count, min(FEW, count), rounds)])
        costs.append([edition, *compare(db, count, count, rounds // 4 + 1)])
        waits.append([edition, *beside_writer(db, search_path)])
        db.run("DROP TABLE log")

    times = ["DROP TABLE", "The call", "An idle call"]
    table(
        "Dropping partitions, in ms of the backend's CPU time",
        ["Edition", "Dropped", *times, "Cost", "Cost above idle"],
        costs,
    )
    table(
        f"Dropping {count:,} partitions beside a writer",
        ["Edition", "Calls", "Longest insert, ms"],
        waits,
    )
