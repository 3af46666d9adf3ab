import asyncio
import os
import runpy
import subprocess
from contextlib import closing

import asyncpg
import psycopg
import psycopg2
import pytest
from support import EXAMPLES

import pgmuid.asyncpg
import pgmuid.psycopg
import pgmuid.psycopg2

IDS = "SELECT %s::muid, ARRAY[%s::muid, NULL]"


@pytest.mark.parametrize("name", ["with_psycopg.py", "with_asyncpg.py"])
def test_example(database, name):
    runpy.run_path(EXAMPLES / name)  # it asserts what it reads back


def test_the_server_agrees(database):
    ours = [pgmuid.generate() for _ in range(200)]
    rows = database.execute(
        """SELECT id, muid_time(id), muid_min(muid_time(id)), muid_max(muid_time(id)),
                  muid_send(id), muid_to_uuid(id)
           FROM (SELECT unnest(%s::muid[])
                 UNION ALL SELECT gen_muid() FROM generate_series(1, 200)) AS t (id)""",
        [ours],
    ).fetchall()
    assert len(rows) == 400
    for id, time, first, last, data, uuid in rows:
        assert (pgmuid.time_of(id), pgmuid.to_bytes(id)) == (time, data)
        assert (pgmuid.min_at(time), pgmuid.max_at(time)) == (first, last)
        assert (pgmuid.to_uuid(id), pgmuid.from_uuid(uuid)) == (uuid, id)


@pytest.mark.parametrize("binary", [False, True])
def test_psycopg(database, binary):
    id = pgmuid.generate()

    async def fetch():
        async with await psycopg.AsyncConnection.connect() as conn:
            await pgmuid.psycopg.register_async(conn)
            return await (await conn.execute(IDS, [id, id], binary=binary)).fetchone()

    assert asyncio.run(fetch()) == (id, [id, None])
    with psycopg.connect() as conn:
        pgmuid.psycopg.register(conn)
        query = f"COPY ({IDS}) TO STDOUT (FORMAT {'binary' if binary else 'text'})"
        with conn.cursor().copy(query, [id, id]) as copy:
            copy.set_types(["muid", "muid[]"])
            assert list(copy.rows()) == [(id, [id, None])]
        assert conn.execute("SELECT %s", ["other text"]).fetchone() == ("other text",)


def test_without_the_type(database):
    with psycopg.connect(options="-c search_path=pg_catalog") as conn:
        with pytest.raises(psycopg.ProgrammingError, match="not in search_path"):
            pgmuid.psycopg.register(conn)


def test_psycopg2(database):
    id = pgmuid.generate()
    with closing(psycopg2.connect("")) as conn, conn.cursor() as cursor:
        cursor.execute("CREATE TEMP TABLE uncommitted (id muid)")
        pgmuid.psycopg2.register(conn)
        cursor.execute(f"{IDS} WHERE NOT EXISTS (TABLE uncommitted)", [id, id])
        assert cursor.fetchone() == (id, [id, None])
        cursor.execute("SET search_path = nowhere")
        with pytest.raises(psycopg2.ProgrammingError, match="not in search_path"):
            pgmuid.psycopg2.register(conn)


def test_asyncpg_refuses_a_bad_id(database):
    async def fetch():
        conn = await asyncpg.connect()
        await pgmuid.asyncpg.register(conn)
        try:
            await conn.fetchval("SELECT $1::muid", "A2kXZ3W14Yc8PI20")
        finally:
            await conn.close()

    with pytest.raises(asyncpg.DataError, match="checksum"):
        asyncio.run(fetch())


def restore_over_the_database():
    dump = subprocess.check_output(["pg_dump", "--format=custom"])
    command = [
        "pg_restore",
        "--clean",
        "--no-comments",
        "--dbname",
        os.environ["PGDATABASE"],
    ]
    subprocess.run(command, input=dump, check=True)


@pytest.mark.parametrize("binary", [False, True])
def test_psycopg_reads_arrays_after_a_restore(database, binary):
    id = pgmuid.generate()
    query = f"""SELECT '{id}'::muid, '{{{id},NULL}}'::muid[], '{{}}'::muid[],
                       '[0:0][1:1]={{{{{id}}}}}'::muid[], 'muid'::regtype::oid"""
    other = "SELECT 'sixteencharacter'::mood, '{sixteencharacter}'::mood[]"
    with psycopg.connect(autocommit=True) as conn:
        conn.execute("DROP TYPE IF EXISTS mood")
        conn.execute("CREATE TYPE mood AS ENUM ('sixteencharacter')")
        pgmuid.psycopg.register(conn)
        *before, old_oid = conn.execute(query, binary=binary).fetchone()
        moods = conn.execute(other).fetchone()
        restore_over_the_database()
        *after, new_oid = conn.execute(query, binary=binary).fetchone()
        assert new_oid != old_oid
        assert after == before == [id, [id, None], [], [[id]]]
        assert conn.execute(other).fetchone() == moods
        assert all(
            type(v) is bytes for v in conn.execute(other, binary=True).fetchone()
        )
