"""muid beside uuid and bigint, in one backend."""

import os
from functools import partial

from report import Result, chart, in_each_order, interleave, progress, table
from session import Session

GENERATORS = {
    "muid": "gen_muid()",
    "uuid": "uuidv7()",
    "bigint": "nextval('counter')",
}
KEYS = {
    "muid": "muid DEFAULT gen_muid()",
    "uuid": "uuid DEFAULT uuidv7()",
    "bigint": "bigint GENERATED ALWAYS AS IDENTITY",
}
LOOKUPS = 100_000

# Name, what is timed, and the untimed step that undoes it.
WORK = [
    ("generate", "SELECT count({generate}) FROM source", ""),
    ("text to id", "SELECT count(id::{type}) FROM {type}_text", ""),
    ("id to text", "SELECT count(id::text) FROM {type}_shuffled", ""),
    (
        "COPY FROM, text",
        "COPY {type}_loaded FROM '{folder}/{type}'",
        "TRUNCATE {type}_loaded",
    ),
    (
        "sort, shuffled",
        "SELECT id FROM {type}_shuffled ORDER BY id OFFSET {rows}",
        "",
    ),
    (
        "btree build",
        "CREATE INDEX built ON {type}_shuffled (id)",
        "DROP INDEX built",
    ),
    (
        "bulk insert, primary key",
        "INSERT INTO {type}_inserted SELECT FROM source",
        "TRUNCATE {type}_inserted",
    ),
    (
        "hash join",
        "SET enable_mergejoin = off; SET enable_nestloop = off;"
        "SELECT count(*) FROM {type}_shuffled JOIN {type}_keyed USING (id)",
        "RESET ALL",
    ),
    (
        "point lookup",
        "SELECT count((SELECT 1 FROM {type}_keyed k WHERE k.id = s.id))"
        f" FROM (SELECT id FROM {{type}}_shuffled LIMIT {LOOKUPS}) s",
        "",
    ),
]


def prepare(db: Session, rows: int, order: list[str]) -> None:
    db.run(f"""
        CREATE SEQUENCE counter;
        CREATE TABLE source AS SELECT FROM generate_series(1, {rows})""")
    for name in order:
        key = KEYS[name]
        progress(f"  loading {name}")
        db.run(f"""
            CREATE TABLE {name}_keyed (id {key} PRIMARY KEY);
            CREATE TABLE {name}_inserted (id {key} PRIMARY KEY);
            CREATE TABLE {name}_loaded (id {name});
            INSERT INTO {name}_keyed SELECT FROM source;
            CREATE TABLE {name}_shuffled AS
                SELECT id FROM {name}_keyed ORDER BY random();
            CREATE TABLE {name}_text AS SELECT id::text FROM {name}_shuffled;
            COPY {name}_keyed TO '{os.getcwd()}/{name}'""")
    db.run("""
        VACUUM (FREEZE, ANALYZE);
        SELECT count(pg_prewarm(oid)) FROM pg_class
        WHERE relnamespace = 'bench'::regnamespace AND relkind <> 'S';
        CHECKPOINT""")


def time_work(db: Session, sql: str, undo: str, rows: int, name: str) -> float:
    words = {
        "type": name,
        "generate": GENERATORS.get(name, name),
        "rows": rows,
        "folder": os.getcwd(),
    }
    elapsed = db.seconds(sql.format(**words))
    db.run(undo.format(**words))
    return elapsed


def row_of(result: Result, rows: int) -> list[str]:
    count = min(rows, LOOKUPS) if result.name == "point lookup" else rows
    return [
        result.name,
        *(f"{result.median(name) / count * 1e9:.0f}" for name in KEYS),
        *(f"{result.ratio(peer):.2f}x" for peer in ("uuid", "bigint")),
    ]


def measure(
    db: Session, rows: int, rounds: int, order: list[str]
) -> list[Result]:
    prepare(db, rows, order)
    results = []
    for name, sql, undo in WORK:
        peers = [*order, *(["clock_timestamp()"] * (name == "generate"))]
        timers = {p: partial(time_work, db, sql, undo, rows, p) for p in peers}
        results.append(interleave(name, dict(timers), rounds))
    return results


def speed(db: Session, rows: int, rounds: int, svg: str | None) -> None:
    each = -(-rounds // len(KEYS))
    results = in_each_order(db, list(KEYS), partial(measure, db, rows, each))
    table(
        f"{rows:,} rows, {each * len(KEYS)} rounds; nanoseconds a row",
        ["Work", *KEYS, "Against uuid", "Against bigint"],
        (row_of(result, rows) for result in results),
    )
    clock = results[0].ratio("clock_timestamp()")
    print(f"\ngen_muid() against clock_timestamp(): {clock:.2f}x")
    if svg:
        chart(results, rows, svg)


def memory(db: Session) -> None:
    """Watch a backend's private memory over 100 million ids."""
    status = f"/proc/{db.run('SELECT pg_backend_pid()')}/status"
    readings = []
    for tens in range(1, 11):
        progress(f"  {tens}0 million ids")
        # The memory is read by the statement itself, just before it ends.
        readings.append(db.run(rf"""
            SELECT max(CASE WHEN gen_muid()::text::muid IS NOT NULL
                             AND n = 10000000
                THEN substring(pg_read_file('{status}'), 'RssAnon:\s*(\d+)')
                END)
            FROM (SELECT generate_series(1, 10000000) AS n) AS numbers"""))
    table(
        "A backend's private memory",
        ["After 10 million ids", "After 100 million ids"],
        [[f"{readings[0]} kB", f"{readings[-1]} kB"]],
    )
