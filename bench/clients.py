"""The generator under many clients."""

import os
import re
import subprocess
import time
from functools import partial

from report import interleave, progress, table
from session import Session
from speed import GENERATORS, KEYS

STRESS_CLIENTS = 64
STRESS_BATCHES = 25
CLOCK_STEPS = ["-3600", "+0", "+5", "-1", "+10"]


def pgbench(sql: str, clients: int, *limit: str) -> "subprocess.Popen[str]":
    with open("script.sql", "w", encoding="utf-8") as script:
        script.write(sql)
    return subprocess.Popen(
        ["pgbench", "-n", "-f", "script.sql", "-c", str(clients), *limit],
        stdout=subprocess.PIPE,
        text=True,
    )


def seconds_per_run(sql: str, clients: int, *options: str) -> float:
    output = pgbench(sql, clients, *options).communicate()[0]
    rate = re.search(r"tps = ([\d.]+)", output)
    if rate is None:
        raise SystemExit("bench: pgbench failed")
    return 1 / float(rate[1])


def seconds_per_id(generator: str, clients: int) -> float:
    sql = f"SELECT count({generator}) FROM source"
    return seconds_per_run(sql, clients, "-T", "2") / 10_000


def inserts(db: Session, rounds: int) -> None:
    """One row to a transaction, over a kept and over a new connection."""
    for name, key in KEYS.items():
        db.run(f"CREATE TABLE {name}_rows (id {key} PRIMARY KEY)")
    results = [
        interleave(
            title,
            {
                name: partial(
                    seconds_per_run,
                    f"INSERT INTO {name}_rows DEFAULT VALUES",
                    1,
                    *options,
                )
                for name in KEYS
            },
            rounds,
        )
        for title, options in [
            ("kept", ["-t", "5000"]),
            ("new for each row", ["-t", "150", "-C"]),
        ]
    ]
    preloaded = db.run("SHOW shared_preload_libraries")
    table(
        f"One-row inserts, {'' if preloaded else 'not '}preloaded;"
        " microseconds",
        ["Connection", *KEYS, "Against uuid", "Against bigint"],
        (
            [
                r.name,
                *(f"{r.median(name) * 1e6:.0f}" for name in KEYS),
                *(f"{r.ratio(peer):.2f}x" for peer in ("uuid", "bigint")),
            ]
            for r in results
        ),
    )


def throughput(db: Session, rounds: int) -> None:
    db.run("""
        CREATE SEQUENCE counter;
        CREATE TABLE source AS SELECT FROM generate_series(1, 10000);
        VACUUM FREEZE source""")
    results = [
        interleave(
            str(clients),
            {
                name: partial(seconds_per_id, generator, clients)
                for name, generator in GENERATORS.items()
            },
            rounds,
        )
        for clients in (1, 2, 8, 64)
    ]
    table(
        "Million ids a second, 10,000 to a statement",
        ["Clients", "gen_muid()", "uuidv7()", "nextval()"],
        (
            [r.name, *(f"{1e-6 / r.median(name):.1f}" for name in GENERATORS)]
            for r in results
        ),
    )


def set_clock(offset: str) -> None:
    path = os.environ["FAKETIME_TIMESTAMP_FILE"]
    with open(f"{path}.new", "w", encoding="utf-8") as file:
        file.write(f"{offset}\n")
    os.rename(f"{path}.new", path)


def stress(db: Session, rows: int) -> None:
    """Check 40 ids for each row, made while the clock steps both ways.

    A sequence is read before and after each batch.  Where one batch's "ended"
    is below another's "began", it finished first, so its ids must be lower.
    """
    batch_ids = 40 * rows // (STRESS_CLIENTS * STRESS_BATCHES)
    db.run(f"""
        CREATE SEQUENCE tick;
        CREATE UNLOGGED TABLE batches (began bigint, ids muid[], ended bigint);
        ALTER TABLE batches ALTER ids SET STORAGE external;
        CREATE PROCEDURE batch() LANGUAGE plpgsql AS $$
        DECLARE
            began bigint := nextval('tick');
            ids muid[] := array(SELECT gen_muid()
                                FROM generate_series(1, {batch_ids}));
        BEGIN
            INSERT INTO batches VALUES (began, ids, nextval('tick'));
        END $$""")
    run = pgbench("CALL batch()", STRESS_CLIENTS, "-t", str(STRESS_BATCHES))
    steps = 0
    while run.poll() is None:
        if steps > 9000:
            run.kill()
            raise SystemExit("bench: the stress run took over half an hour")
        # Each cycle ends later than the last, or the clock would never lead.
        offset = int(CLOCK_STEPS[steps % 5]) + 20 * (steps // 5)
        set_clock(f"{offset:+}")
        steps += 1
        time.sleep(0.2)
        if steps % 50 == 0:
            done = db.run("SELECT count(*) FROM batches")
            progress(f"  {int(done) * batch_ids:,} ids")

    progress("  checking")
    total, distinct = db.run("""
        SELECT count(*), count(DISTINCT id)
        FROM (SELECT unnest(ids) FROM batches) AS made (id)""").split("|")
    violations = db.run(f"""
        WITH ends AS MATERIALIZED (
            SELECT began, ended, ids[1] AS first,
                   ids[{batch_ids}] AS last,
                   ids <> array(SELECT unnest(ids) ORDER BY 1) AS unsorted
            FROM batches)
        SELECT (SELECT count(*) FROM ends WHERE unsorted) + count(*)
        FROM ends a JOIN ends b ON a.ended < b.began AND a.last >= b.first""")
    profile = db.run("SELECT profile FROM muid_generator_status()")
    duplicates = int(total) - int(distinct)
    table(
        f"Stress: {STRESS_CLIENTS} clients, {steps} clock steps",
        ["Profile", "Ids", "Duplicates", "Order violations"],
        [[profile, f"{int(total):,}", str(duplicates), violations]],
    )
    expected = STRESS_CLIENTS * STRESS_BATCHES * batch_ids
    if int(total) != expected or duplicates or int(violations):
        raise SystemExit("bench: the stress run failed")
    if steps <= len(CLOCK_STEPS):
        raise SystemExit("bench: too few rows for the clock to step")
