"""Sizes on disk, and GiST."""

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
