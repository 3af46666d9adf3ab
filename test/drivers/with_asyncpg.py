import asyncio
import sys

import asyncpg

a, b, c, d, typo = sys.argv[1:]


def show(rows):
    print(*(row["id"] for row in rows))


async def main():
    conn = await asyncpg.connect()
    await conn.execute("INSERT INTO items VALUES ($1, $2)", a, [d, a])
    show(await conn.fetch("INSERT INTO items VALUES ($1) RETURNING id", b))

    rows = [(c,), (d,)]
    # The SQL edition's type is a domain, for which asyncpg takes no codec.
    base = await conn.fetchval(
        "SELECT typtype = 'b' FROM pg_type WHERE typname = 'muid'")
    if base:
        await conn.set_type_codec(
            "muid", encoder=str.encode, decoder=bytes, format="binary")
    await conn.copy_records_to_table("items", columns=["id"], records=rows)
    if base:
        await conn.reset_type_codec("muid")

    row = await conn.fetchrow("SELECT id, refs FROM items WHERE id = $1", a)
    print(row["id"])
    query = "SELECT id FROM items WHERE id = ANY ($1) ORDER BY id"
    show(await conn.fetch(query, [a, c]))
    query = "SELECT id FROM items WHERE id > $1 ORDER BY id LIMIT 2"
    show(await conn.fetch(query, a))
    print(*row["refs"])
    try:
        await conn.execute("INSERT INTO items VALUES ($1)", typo)
    except asyncpg.PostgresError as error:
        print(error.sqlstate)
    await conn.close()


asyncio.run(main())
