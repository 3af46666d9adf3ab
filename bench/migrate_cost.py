"""muid-migrate's work, beside the same work in plain SQL under a lock."""

import os
import re
import statistics
import subprocess
import time

from report import Timer, interleave, progress, table
from session import Session

CHILDREN_PER_PARENT = 5
REFERRING_TABLES = 120
WRITES = 1000
FEW_TABLES, MANY_TABLES = 200, 2000

PLAIN_PREPARE = """
    BEGIN;
    ALTER TABLE parents ADD new_id muid;
    ALTER TABLE children ADD new_parent muid;
    UPDATE parents SET new_id = muid_at(created_at, id);
    UPDATE children SET new_parent = new_id FROM parents p WHERE p.id = parent;
    CREATE UNIQUE INDEX ON parents (new_id);
    CREATE INDEX ON children (new_parent);
    ANALYZE parents (new_id), children (new_parent);
    COMMIT"""

PLAIN_SWITCH = """
    BEGIN;
    SELECT count(*) FROM children LEFT JOIN parents p ON p.id = parent
    WHERE new_parent IS DISTINCT FROM new_id;
    ALTER TABLE parents ALTER new_id SET NOT NULL;
    ALTER TABLE children ALTER new_parent SET NOT NULL,
        ADD FOREIGN KEY (new_parent) REFERENCES parents (new_id);
    ANALYZE parents, children;
    COMMIT"""


def load(app: Session, children: int, tables: int = 1) -> None:
    parents = children // CHILDREN_PER_PARENT
    app.run(f"""
        SET client_min_messages = warning;
        DROP SCHEMA IF EXISTS bench, muid_before CASCADE;
        CREATE SCHEMA bench;
        CREATE TABLE parents (
            id bigserial PRIMARY KEY, created_at timestamptz DEFAULT now());
        INSERT INTO parents (created_at)
        SELECT now() - n * interval '1 s'
        FROM generate_series({parents}, 1, -1) AS n""")
    for name in ["children", *(f"children_{n}" for n in range(1, tables))]:
        app.run(f"""
            CREATE TABLE {name} (
                id bigserial PRIMARY KEY, parent bigint NOT NULL, note text);
            INSERT INTO {name} (parent)
            SELECT 1 + n % {parents} FROM generate_series(1, {children}) AS n;
            CREATE INDEX ON {name} (parent);
            ALTER TABLE {name} ADD FOREIGN KEY (parent) REFERENCES parents;
            VACUUM ANALYZE {name}""")
    app.run("VACUUM ANALYZE parents")


def migrate(*arguments: str) -> str:
    command = ["muid-migrate", "--table", "parents", *arguments]
    return subprocess.check_output(command, stderr=subprocess.STDOUT).decode()


def seconds(*commands: tuple[str, ...]) -> float:
    start = time.perf_counter()
    for arguments in commands:
        migrate(*arguments)
    return time.perf_counter() - start


PREPARE = ("prepare", "--time", "created_at")


def compared(name: str, pairs: list[tuple[float, float]]) -> list[str]:
    """A line of the table, from our seconds and the peer's in each round."""
    ours, plain = zip(*pairs)
    return [
        name,
        f"{statistics.median(ours) * 1000:,.0f}",
        f"{statistics.median(plain) * 1000:,.0f}",
        f"{statistics.median(a / b for a, b in pairs):.2f}x",
    ]


def phases(app: Session, children: int, rounds: int) -> list[list[str]]:
    progress(f"  {children:,} children")
    prepares, switches, apart = [], [], []
    for _ in range(rounds):
        load(app, children)
        plain = app.seconds(PLAIN_PREPARE), app.seconds(PLAIN_SWITCH)
        load(app, children)
        prepares.append((seconds(PREPARE), plain[0]))
        switches.append((seconds(("switch",)), plain[1]))
        load(app, children)
        migrate(*PREPARE)
        apart.append((seconds(("check",), ("switch",)), plain[1]))
    return [
        compared(f"prepare, {children:,} children", prepares),
        compared(f"switch with its check, {children:,} children", switches),
        compared(f"check, then switch, {children:,} children", apart),
    ]


def lock_and_statements(app: Session) -> tuple[float, float]:
    """How long a rehearsal locks, and how long its statements take alone."""
    output = migrate("switch", "--rehearse")
    locked = re.search(r"tables locked for (\d+) ms", output)
    output = migrate("switch", "--rehearse", "--echo")
    statements = re.search(r"^DROP TRIGGER.*^COMMENT ON SEQ.*?$", output,
                           re.MULTILINE | re.DOTALL)
    assert locked and statements
    block = f"DO $all$ BEGIN {statements[0]} END $all$"
    alone = app.seconds(f"BEGIN; {block}; ROLLBACK")
    return int(locked[1]) / 1000, alone


def lock(app: Session, rounds: int) -> list[str]:
    progress(f"  {REFERRING_TABLES} referring tables")
    load(app, 100, REFERRING_TABLES)
    migrate(*PREPARE)
    pairs = [lock_and_statements(Session()) for _ in range(rounds)]
    return compared(f"the switch's lock, {REFERRING_TABLES} tables", pairs)


def plan_seconds(app: Session, tables: int, refer: bool) -> float:
    """Plans beside so many other tables, which may each refer to the key."""
    load(app, 100)
    foreign_key = "REFERENCES parents" if refer else ""
    for number in range(tables):
        app.run(f"""
            CREATE TABLE other_{number} (
                amount bigint {foreign_key}, note text, id serial PRIMARY KEY);
            INSERT INTO other_{number} VALUES (1, 'a'), (2, 'b')""")
    app.run("ANALYZE")
    elapsed = seconds(("plan", "--time", "created_at"))
    # One transaction could not lock them all.
    for number in range(tables):
        app.run(f"DROP TABLE other_{number}")
    return elapsed


def plan_growth(app: Session, name: str, refer: bool) -> list[str]:
    progress(f"  plan, {name}")
    few = plan_seconds(app, FEW_TABLES, refer)
    many = plan_seconds(app, MANY_TABLES, refer)
    return [name, f"{few:.1f}", f"{many:.1f}", f"{many / few:.1f}x"]


def writes(app: Session, children: int, rounds: int) -> list[list[str]]:
    """What each kind of statement costs in each state, beside a plain twin."""
    statements = {
        "parent": "INSERT INTO {0}parents DEFAULT VALUES",
        "child": "INSERT INTO {0}children (parent) VALUES ('{1}')",
        "update": "UPDATE {0}children SET note = 'x' WHERE id = 7",
    }
    load(app, children)
    app.run("ALTER SCHEMA bench RENAME TO plain; SET synchronous_commit = off")
    load(app, children)

    def line(state: str, schema: str) -> list[str]:
        key = app.run(f"SELECT min(id) FROM {schema}parents")
        results = [
            interleave(
                f"{state}, {name}",
                {
                    "muid": timer(app, text.format("plain.", 1)),
                    "changed": timer(app, text.format(schema, key)),
                },
                rounds,
            )
            for name, text in statements.items()
        ]
        return [state, *(f"{r.ratio('changed'):.2f}x" for r in results)]

    migrate(*PREPARE)
    lines = [line("prepared", "bench.")]
    migrate("switch", "--reversible")
    lines.append(line("both keys, old code", "muid_before."))
    lines.append(line("both keys, new code", "bench."))
    return lines


def timer(app: Session, statement: str) -> Timer:
    return lambda: app.repeated(statement, WRITES)


def cost(db: Session, children: int, rounds: int) -> None:
    db.run("""
        CREATE ROLE app LOGIN;
        ALTER SCHEMA bench OWNER TO app;
        GRANT CREATE ON DATABASE postgres TO app""")
    os.environ["PGUSER"] = "app"
    app = Session()
    few_rounds = rounds // 4 + 1
    table(
        "muid-migrate beside plain SQL",
        ["Work", "muid-migrate, ms", "Plain SQL, ms", "Ratio"],
        [
            *phases(app, children, few_rounds),
            *phases(app, children * 10, 1),
            lock(app, few_rounds),
        ],
    )
    table(
        "plan, by the number of tables",
        ["Tables", f"{FEW_TABLES:,}, s", f"{MANY_TABLES:,}, s", "Ratio"],
        [
            plan_growth(app, "unrelated", refer=False),
            plan_growth(app, "that refer to the key", refer=True),
        ],
    )
    table(
        "A writer's time, over that on tables that are not being migrated",
        ["State", "Insert a parent", "Insert a child", "Update a child"],
        writes(app, children, few_rounds),
    )
