import asyncio

import asyncpg

from pgmuid import generate
from pgmuid.asyncpg import register


async def main():
    async with asyncpg.create_pool(init=register) as pool, pool.acquire() as conn:
        await conn.execute("CREATE TEMP TABLE items (id muid PRIMARY KEY, refs muid[])")
        id = generate()
        await conn.copy_records_to_table("items", records=[(id, [id])])
        row = await conn.fetchrow("SELECT * FROM items WHERE id = $1", id)
        assert tuple(row) == (id, [id])


asyncio.run(main())
