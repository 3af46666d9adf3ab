import psycopg

from pgmuid import generate
from pgmuid.psycopg import register

with psycopg.connect() as conn:
    register(conn)
    conn.execute("CREATE TEMP TABLE items (id muid PRIMARY KEY, refs muid[])")
    id = generate()
    with conn.cursor().copy("COPY items FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["muid", "muid[]"])
        copy.write_row([id, [id]])
    row = conn.execute("SELECT * FROM items WHERE id = %s", [id]).fetchone()
    assert row == (id, [id])
