"""Sealed ids beside pgcrypto's cipher, and beside a second, random key."""

from functools import partial

from portable import install
from report import Result, in_each_order, interleave, progress, table
from session import Session

KEY = r"'\x" + "5a" * 32 + "'::bytea"
LOOKUPS = 100_000
ENCRYPT = f"encrypt(block, {KEY}, 'aes-ecb/pad:none')"
CALLS = {
    "muid_seal": f"muid_seal(id, 'cus', {KEY})",
    "muid_unseal": f"muid_unseal(sealed, 'cus', {KEY})",
}

# For each design: its key columns, a row's public id, and the search for one.
DESIGNS = {
    "muid": (
        "id muid PRIMARY KEY DEFAULT gen_muid()",
        CALLS["muid_seal"],
        f"id = muid_unseal(wanted, 'cus', {KEY})",
    ),
    "pair": (
        "id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,"
        " public_id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid()",
        "public_id::text",
        "public_id = wanted::uuid",
    ),
}


def calls(edition: str, rows: int, rounds: int) -> list[list[str]]:
    """Time each function as an ordinary role, whose rights are checked."""
    db = Session("-U", "caller")
    db.run(f"""
        SET search_path = public, muid;
        CREATE TEMP TABLE ids AS
            SELECT id, {CALLS["muid_seal"]} AS sealed,
                   muid_send(id) || 'abcd'::bytea AS block
            FROM (SELECT gen_muid() FROM generate_series(1, {rows})) g (id);
        VACUUM FREEZE ids""")
    query = "SELECT count({}) FROM ids"
    lines = []
    for name, call in CALLS.items():
        timers = {
            contender: partial(db.cpu_seconds, query.format(work))
            for contender, work in [("muid", call), ("encrypt", ENCRYPT)]
        }
        result = interleave(f"{edition}, {name}", dict(timers), rounds)
        lines.append([
            edition,
            f"`{name}`",
            *(f"{result.median(c) / rows * 1e9:.0f}" for c in timers),
            f"{1 / result.ratio('encrypt'):.2f}x",
        ])
    db.run("DROP TABLE ids")
    return lines


def insert(db: Session, rows: int, name: str) -> float:
    """An application needs each new row's public id, so that is timed too."""
    db.run(f"TRUNCATE {name}_rows")
    return db.cpu_seconds(f"""
        WITH new AS (
            INSERT INTO {name}_rows SELECT FROM generate_series(1, {rows})
            RETURNING {DESIGNS[name][1]} AS shown)
        SELECT count(shown) FROM new""") / rows


def look_up(db: Session, count: int, name: str) -> float:
    return db.cpu_seconds(f"""
        SELECT count((SELECT id FROM {name}_rows WHERE {DESIGNS[name][2]}))
        FROM {name}_wanted""") / count


def measure(
    db: Session, rows: int, rounds: int, order: list[str]
) -> list[Result]:
    count = min(rows, LOOKUPS)
    for name in order:
        db.run(f"CREATE TABLE {name}_rows ({DESIGNS[name][0]})")
    inserts = interleave(
        "insert", {n: partial(insert, db, rows, n) for n in order}, rounds
    )
    for name in order:
        progress(f"  choosing rows of {name}")
        db.run(f"""
            CREATE TABLE {name}_wanted AS SELECT {DESIGNS[name][1]} AS wanted
            FROM {name}_rows ORDER BY random() LIMIT {count};
            VACUUM (FREEZE, ANALYZE) {name}_rows, {name}_wanted""")
    lookups = interleave(
        "lookup", {n: partial(look_up, db, count, n) for n in order}, rounds
    )
    return [inserts, lookups]


def designs(db: Session, rows: int, rounds: int) -> None:
    run = partial(measure, db, rows, rounds // 4 + 1)
    lines = [
        [
            f"{result.name}, ns",
            *(f"{result.median(name) * 1e9:.0f}" for name in DESIGNS),
            f"{result.ratio('pair'):.2f}x",
        ]
        for result in in_each_order(db, list(DESIGNS), run)
    ]
    for label, size in [
        ("table", "pg_table_size"),
        ("indexes", "pg_indexes_size"),
    ]:
        ours, theirs = (
            int(db.run(f"SELECT {size}('{name}_rows')")) / 1e6
            for name in DESIGNS
        )
        lines.append([
            f"{label}, MB",
            f"{ours:.1f}",
            f"{theirs:.1f}",
            f"{theirs / ours:.2f}x",
        ])
    head = ["", "Sealed muid", "bigint and random uuid", "Ratio"]
    table(f"Two designs of {rows:,} rows", head, lines)


def sealed(db: Session, rows: int, rounds: int) -> None:
    db.run("CREATE EXTENSION pgcrypto SCHEMA public; CREATE ROLE caller LOGIN")
    designs(db, rows, rounds)
    db.run("DROP SCHEMA bench CASCADE")
    lines = calls("extension", rows // 5, rounds)
    install(db)
    lines += calls("SQL", rows // 100, rounds)
    head = ["Edition", "Function", "ns", "`encrypt`, ns", "Cost"]
    table("Sealing beside one block of pgcrypto", head, lines)
