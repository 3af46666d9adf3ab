"""Sizes on disk, time ranges by id, and GiST."""

from functools import partial

from report import interleave, progress, table
from session import Session
from speed import GENERATORS


def sizes(db: Session, rows: int) -> None:
    measured: dict[str, list[str]] = {}
    for name, new in GENERATORS.items():
        progress(f"  {name}")
        db.run(f"""
            CREATE SEQUENCE counter;
            CREATE TABLE one AS SELECT {new} a FROM generate_series(1, {rows});
            CREATE TABLE three AS SELECT a, {new} b, {new} c FROM one;
            CREATE INDEX on_one ON one (a);
            CREATE INDEX on_two ON three (a, b)""")
        for label, relation in [
            ("table of one id", "one"),
            ("btree on one id", "on_one"),
            ("table of three ids", "three"),
            ("btree on two ids", "on_two"),
        ]:
            size = f"{db.megabytes(relation):.1f}"
            measured.setdefault(label, [label]).append(size)
        db.run("DROP TABLE one, three; DROP SEQUENCE counter")
    table(f"Megabytes for {rows:,} rows", ["", *GENERATORS], measured.values())


def time_range(db: Session, rows: int, rounds: int) -> None:
    """Fetch the last hour of ten rows a second, by id and by created_at."""
    progress("  loading")
    db.run(f"""
        CREATE TABLE stamped (id muid, created_at timestamptz, amount int);
        INSERT INTO stamped SELECT muid_at(t, 0), t, 1 FROM (
            SELECT to_timestamp(generate_series(1, {rows}) / 10.0)) s (t);
        CREATE TABLE bare AS SELECT id, amount FROM stamped;
        ALTER TABLE stamped ADD PRIMARY KEY (id);
        ALTER TABLE bare ADD PRIMARY KEY (id);
        CREATE INDEX ON stamped (created_at);
        VACUUM (FREEZE, ANALYZE)""")
    since = f"to_timestamp({rows / 10}) - interval '1 hour'"
    queries = {
        "muid": f"SELECT sum(amount) FROM bare WHERE id >= muid_min({since});",
        "created_at": "SELECT sum(amount) FROM stamped"
        f" WHERE created_at >= {since};",
    }
    if len({db.run(query) for query in queries.values()}) != 1:
        raise SystemExit("bench: the two queries disagree")
    result = interleave(
        "last hour",
        {name: partial(db.seconds, q * 50) for name, q in queries.items()},
        rounds,
    )
    table(
        f"The last hour of {rows:,} rows",
        ["By", "Milliseconds", "Against muid", "Table and indexes, MB"],
        (
            [
                name,
                f"{result.median(name) / 50 * 1e3:.2f}",
                f"{result.ratio(name):.2f}x",
                db.run(f"SELECT pg_total_relation_size('{rel}') / 1000000"),
            ]
            for name, rel in [("muid", "bare"), ("created_at", "stamped")]
        ),
    )


def gist(db: Session, rows: int, rounds: int) -> None:
    def build(name: str) -> float:
        db.run(f"DROP INDEX IF EXISTS {name}_i")
        return db.seconds(f"CREATE INDEX {name}_i ON {name}_t USING gist (id)")

    names = ["muid", "uuid"]
    for name in names:
        db.run(f"""
            CREATE TABLE {name}_t AS SELECT * FROM (
                SELECT {GENERATORS[name]} id FROM generate_series(1, {rows})
            ) ids ORDER BY random();
            VACUUM FREEZE {name}_t""")
    result = interleave("build", {n: partial(build, n) for n in names}, rounds)
    table(
        f"GiST on {rows:,} shuffled ids; uuid with btree_gist",
        ["Type", "Build, seconds", "Against muid", "MB"],
        (
            [
                name,
                f"{result.median(name):.2f}",
                f"{result.ratio(name):.2f}x",
                f"{db.megabytes(name + '_i'):.1f}",
            ]
            for name in names
        ),
    )
