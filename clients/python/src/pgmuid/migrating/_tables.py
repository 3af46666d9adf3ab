"""Brings an empty table to where muid-migrate's switch brings one that has rows.

muid-migrate cannot do this for a framework.  A test database is built inside the
framework's transaction, which another connection neither sees nor can lock, often
where the command is not installed, and its migrations also run backwards.  The tests
compare the schema that each of the two leaves.
"""

from collections.abc import Collection

from ._names import Column, Query, identifier, is_muid_type, literal

# muid-migrate shortens the two parts of an index's name to this.
_NAME_PART_BYTES = 28


class NotSwitched(RuntimeError):
    """The database is not in the state that a migration needs."""


def has_rows(query: Query, table: str) -> bool:
    return bool(query(f"SELECT 1 FROM {table} LIMIT 1"))


def _change_type(
    query: Query, key: Column, links: Collection[Column], new_type: str
) -> None:
    """Retype the key, the links, and all that foreign keys tie to them, if empty."""
    starts = ", ".join(
        f"({literal(column.table)}::regclass, {literal(column.name)})"
        for column in (key, *links)
    )
    changed = f"""
        WITH RECURSIVE changed (relation, attnum) AS (
            SELECT attrelid, attnum FROM pg_attribute
            WHERE (attrelid, attname) IN ({starts})
            UNION
            SELECT conrelid, conkey[array_position(confkey, attnum)]
            FROM changed JOIN pg_constraint
                ON confrelid = relation AND attnum = ANY (confkey) AND conparentid = 0
        )"""
    columns = query(
        f"""{changed}
            SELECT relation::regclass::text, quote_ident(attname)
            FROM changed JOIN pg_attribute USING (attnum) WHERE attrelid = relation"""
    )
    foreign_keys = query(
        f"""{changed}
            SELECT DISTINCT conrelid::regclass::text, quote_ident(conname),
                pg_get_constraintdef(oid)
            FROM changed JOIN pg_constraint
                ON confrelid = relation AND attnum = ANY (confkey) AND conparentid = 0
        """
    )
    # A link with no foreign key can have values although the key's table is empty.
    for table, name in columns:
        if query(f"SELECT 1 FROM {table} WHERE {name} IS NOT NULL LIMIT 1"):
            raise NotSwitched(f"{table}.{name} has values, but {key.table} is empty")

    for table, name, _ in foreign_keys:
        query(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    for table, name in columns:
        query(f"ALTER TABLE {table} ALTER {name} TYPE {new_type} USING NULL")
    for table, name, definition in foreign_keys:
        query(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def _old_key_index(query: Query, key: Column) -> str:
    table = query(
        f"SELECT relname::text FROM pg_class WHERE oid = {literal(key.table)}::regclass"
    )[0][0]
    parts = (
        name.encode()[:_NAME_PART_BYTES].decode(errors="ignore")
        for name in (table, key.retired)
    )
    return identifier("_".join(parts) + "_key")


def _serial_sequence(query: Query, table: str, column: str) -> str | None:
    rows = query(f"SELECT pg_get_serial_sequence({literal(table)}, {literal(column)})")
    sequence: str | None = rows[0][0]
    return sequence


def adopt_key(query: Query, key: Column, links: Collection[Column]) -> None:
    """Change an empty table, or make sure that muid-migrate has done so."""
    forms = key.types_of_forms(query)
    old_type = key.hold_type(query)
    if is_muid_type(old_type):
        if key.retired not in forms:
            raise NotSwitched(f"{key} is a muid, but there is no column {key.retired}")
        for link in links:
            if not is_muid_type(link.hold_type(query)):
                raise NotSwitched(
                    f"{key} was switched without {link}, which still has old keys; "
                    "muid-migrate needs a --link for a column with no foreign key"
                )
        return
    if key.shadow in forms or has_rows(query, key.table):
        raise NotSwitched(
            f"{key} is still of type {old_type}, and the table has rows or is "
            'prepared; run "muid-migrate prepare" and "muid-migrate switch" first'
        )

    alter_key = f"ALTER TABLE {key.table} ALTER {identifier(key.name)}"
    retired = identifier(key.retired)
    query(f"{alter_key} DROP IDENTITY IF EXISTS")
    query(f"{alter_key} DROP DEFAULT")
    query(f"ALTER TABLE {key.table} ADD {retired} {old_type}")
    query(
        f"CREATE UNIQUE INDEX {_old_key_index(query, key)} ON {key.table} ({retired})"
    )
    if sequence := _serial_sequence(query, key.table, key.name):
        query(f"ALTER SEQUENCE {sequence} OWNED BY {key.table}.{retired}")
    _change_type(query, key, links, "muid")
    query(f"{alter_key} SET DEFAULT gen_muid()")


def has_both_keys(query: Query, column: Column) -> bool:
    """Whether a reversible switch has yet to be finished."""
    rows = query(
        f"""SELECT 1 FROM pg_class
            WHERE oid = {literal(column.table)}::regclass
                AND to_regclass('muid_before.' || quote_ident(relname)) IS NOT NULL"""
    )
    return bool(rows)


def need_empty_to_go_back(query: Query, column: Column) -> None:
    if has_rows(query, column.table):
        raise NotSwitched(
            f"{column} cannot go back to its old type: the table has rows, "
            "and its switch is finished or was not reversible"
        )


def restore_key(
    query: Query, key: Column, links: Collection[Column], old_default: str | None
) -> None:
    """Undo adopt_key().  An integer gets its sequence back, or an identity."""
    if not is_muid_type(key.hold_type(query)) or has_both_keys(query, key):
        return  # It is for "muid-migrate revert" to do, or has been done.
    need_empty_to_go_back(query, key)

    old_type = key.types_of_forms(query)[key.retired]
    alter_key = f"ALTER TABLE {key.table} ALTER {identifier(key.name)}"
    query(f"{alter_key} DROP DEFAULT")
    _change_type(query, key, links, old_type)
    if sequence := _serial_sequence(query, key.table, key.retired):
        query(f"ALTER SEQUENCE {sequence} OWNED BY {key}")
        query(f"{alter_key} SET DEFAULT nextval({literal(sequence)})")
    elif old_default is not None:
        query(f"{alter_key} SET DEFAULT {old_default}")
    elif old_type != "uuid":
        query(f"{alter_key} ADD GENERATED BY DEFAULT AS IDENTITY")
    query(f"ALTER TABLE {key.table} DROP {identifier(key.retired)}")
