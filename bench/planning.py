"""Queries on muid_time(id) beside the same rows with a created_at."""

from functools import partial

from report import Result, in_each_order, interleave, progress, table
from session import Session

TIMES = {"muid": "muid_time(id)", "created_at": "created_at"}
HOUR = "{time} >= now() - interval '1 hour'"
DAY = "{time} >= '{day}' AND {time} < '{day}'::timestamptz + '1 day'"
SUM = "SELECT sum(amount) FROM {name}"
LATEST = "SELECT id FROM {name}%s ORDER BY {time} DESC%s LIMIT 20"
QUERIES = {
    "the last hour": f"{SUM} WHERE {HOUR}",
    "a day": f"{SUM} WHERE {DAY}",
    "a day, by dates": SUM
    + " WHERE {time} BETWEEN date '{day}' AND date '{day}' + 1",
    "an instant": SUM + " WHERE {time} = '{instant}'",
    "a day OR the last hour": f"{SUM} WHERE {DAY} OR {HOUR}",
    "an hour, generic plan": "EXECUTE {name} ('{day}')",
    "24 hours, by a join": SUM
    + " JOIN hours ON {time} >= t AND {time} < t + '1 hour'",
    "a tenant's day": f"{SUM} WHERE tenant = 7 AND {DAY}",
    "a day, by BRIN": f"{SUM}_brin WHERE {DAY}",
    "delete the last hour": "BEGIN; DELETE FROM {name}"
    f" WHERE {HOUR}; ROLLBACK",
    "the latest 20": LATEST % ("", ""),
    "the latest 20, then by id": LATEST % ("", ", id DESC"),
    "min and max": "SELECT min({time}), max({time}) FROM {name}",
    "the last hour, partitioned": f"{SUM}_parted WHERE {HOUR}",
    "a day, partitioned": f"{SUM}_parted WHERE {DAY}",
    "the latest 20, partitioned": LATEST % ("_parted", ""),
    "max, partitioned": "SELECT max({time}) FROM {name}_parted",
}
EARLIER = "timestamptz {t} - interval '{n} hours'"
LISTS = {
    "instants, by OR": (" OR ", "{time} = " + EARLIER),
    "ranges, by OR": (
        " OR ",
        f"{{time}} BETWEEN {EARLIER} AND {EARLIER} + '1 minute'",
    ),
    "limits, by AND": (" AND ", "{time} < " + EARLIER),
}
LIST_LENGTHS = (100, 1000)


def load(db: Session, rows: int, end: str, name: str) -> None:
    """A year of rows.  Only created_at's tables have that column."""
    progress(f"  loading {name}")
    stamped = name == "created_at"
    key = "created_at" if stamped else "id"
    bound = "%L" if stamped else "muid_min(%L)"
    db.run(rf"""
        CREATE TABLE {name} AS
        SELECT muid_at(t, 0) AS id, {"t AS created_at," if stamped else ""}
               n % 100 AS tenant, 1 AS amount
        FROM (SELECT generate_series({rows}, 1, -1)) AS numbers (n),
             CAST('{end}'::timestamptz - interval '8760 hours' / {rows} * n
                  AS timestamptz) AS t;
        ALTER TABLE {name} ALTER {key} SET NOT NULL;
        CREATE TABLE {name}_brin AS TABLE {name};
        CREATE TABLE {name}_parted (LIKE {name}) PARTITION BY RANGE ({key});
        SELECT format('CREATE TABLE {name}_%s PARTITION OF {name}_parted
                       FOR VALUES FROM ({bound}) TO ({bound})',
                      to_char(month, 'YYYY_MM'), month, month + '1 month')
        FROM generate_series(
            date_trunc('month', '{end}'::timestamptz - interval '1 year'),
            '{end}', '1 month') AS month \gexec
        INSERT INTO {name}_parted TABLE {name};
        ALTER TABLE {name} ADD PRIMARY KEY (id);
        CREATE INDEX ON {name} (tenant, {key});
        CREATE INDEX ON {name}_brin USING brin ({key})
            WITH (pages_per_range = 4);
        CREATE INDEX ON {name}_parted ({key});
        {f"CREATE INDEX ON {name} (created_at);" if stamped else ""}
        VACUUM (FREEZE, ANALYZE) {name}, {name}_brin, {name}_parted;
        PREPARE {name} (timestamptz) AS {SUM.format(name=name)}
        WHERE {TIMES[name]} >= $1 AND {TIMES[name]} < $1 + '1 hour'""")


def measure(db: Session, rounds: int) -> list[Result]:
    instant, day = db.run("""
        SELECT created_at, created_at::date + 100
        FROM created_at ORDER BY id LIMIT 1""").split("|")
    db.run(f"""
        CREATE TABLE hours AS
        SELECT '{day}'::timestamptz + n * interval '2 days' AS t
        FROM generate_series(1, 24) AS n;
        ANALYZE hours; SET plan_cache_mode = force_generic_plan""")
    results = []
    for title, query in QUERIES.items():
        texts = {
            name: query.format(name=name, time=time, day=day, instant=instant)
            for name, time in TIMES.items()
        }
        # In one transaction, they share now().
        script = "; ".join(texts.values()).replace("BEGIN;", "SAVEPOINT s;")
        script = script.replace("ROLLBACK", "ROLLBACK TO s")
        both = db.run(f"BEGIN; {script}; END").splitlines()
        if both[: len(both) // 2] != both[len(both) // 2:]:
            raise SystemExit(f"bench: the results of {title} differ")
        count = max(1, int(0.02 / db.repeated(texts["created_at"], 5)))
        timers = {n: partial(db.repeated, t, count) for n, t in texts.items()}
        results.append(interleave(title, dict(timers), rounds))
    return results


def by_time(db: Session, rows: int, rounds: int) -> None:
    def run(order: list[str]) -> list[Result]:
        end = db.run("SELECT now()")
        for name in order:
            load(db, rows, end, name)
        return measure(db, rounds * 3)

    results = in_each_order(db, list(TIMES), run)
    table(
        f"By time, {rows:,} rows over a year; microseconds a query",
        ["Query", *TIMES.values(), "Ratio"],
        (
            [
                result.name,
                *(f"{result.median(name) * 1e6:.0f}" for name in TIMES),
                f"{result.ratio('created_at'):.2f}x",
            ]
            for result in results
        ),
    )
    sizes = [
        db.run(f"""
            DROP INDEX {name}_tenant_{key}_idx;
            SELECT pg_total_relation_size('{name}') / 1000000""")
        for name, key in [("muid", "id"), ("created_at", "created_at")]
    ]
    print(f"\nTable and indexes: {sizes[0]} MB, against {sizes[1]} MB")


def conditions(db: Session, rounds: int) -> None:
    """How planning time grows with the number of conditions."""
    end = db.run("SELECT now()")
    for name in TIMES:
        load(db, 100_000, end, name)
    rows = []
    for title, (joint, condition) in LISTS.items():
        medians: dict[str, list[float]] = {name: [] for name in TIMES}
        for length in LIST_LENGTHS:
            timers = {}
            for name, time in TIMES.items():
                terms = (
                    condition.format(time=time, t=f"'{end}'", n=n)
                    for n in range(length)
                )
                query = f"EXPLAIN SELECT FROM {name} WHERE {joint.join(terms)}"
                timers[name] = partial(db.repeated, query, 1)
            result = interleave(title, dict(timers), rounds)
            for name in TIMES:
                medians[name].append(result.median(name))
        row = [title]
        for short, long in medians.values():
            row += [f"{long * 1e3:.0f}", f"{long / short:.0f}x"]
        rows.append(row)
    table(
        "EXPLAIN of {1:,} conditions in ms, and its growth from {0}".format(
            *LIST_LENGTHS
        ),
        ["Conditions", "muid_time(id)", "Growth", "created_at", "Growth"],
        rows,
    )


def hooks(db: Session, rounds: int) -> None:
    """What the planner's hooks cost a query that has no use for them."""
    def timed(query: str, setting: str) -> float:
        db.run(f"SET muid.enable_time_planning = {setting}")
        return db.repeated(query, 100)

    db.run("""
        CREATE TABLE keyed (id muid PRIMARY KEY, n int);
        CREATE TABLE other (id bigint PRIMARY KEY, n int);
        INSERT INTO keyed SELECT gen_muid(), generate_series(1, 100000);
        INSERT INTO other SELECT n, n FROM keyed;
        VACUUM (FREEZE, ANALYZE)""")
    key = db.run("SELECT id FROM keyed WHERE n = 5000")
    queries = {
        "a lookup by muid": f"SELECT n FROM keyed WHERE id = '{key}'",
        "a lookup by bigint": "SELECT n FROM other WHERE id = 5000",
        "a join without muid": "SELECT b.n FROM other a JOIN other b"
        " ON b.id = a.n WHERE a.id > 99990 ORDER BY a.id LIMIT 1",
    }
    results = [
        interleave(
            name,
            {
                "muid": partial(timed, query, "on"),
                "off": partial(timed, query, "off"),
            },
            rounds,
        )
        for name, query in queries.items()
    ]
    table(
        "Unprepared, with planning by time on against off",
        ["Query", "Microseconds", "Ratio"],
        (
            [r.name, f"{r.median('muid') * 1e6:.0f}", f"{r.ratio('off'):.3f}x"]
            for r in results
        ),
    )
