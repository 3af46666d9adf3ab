import sys

import psycopg
from psycopg.types import TypeInfo

a, b, c, d, typo = sys.argv[1:]


def show(rows):
    print(*(row[0] for row in rows))


with psycopg.connect(autocommit=True) as conn:
    TypeInfo.fetch(conn, "muid").register(conn)

    conn.execute("INSERT INTO items VALUES (%s, %s)", [a, [d, a]])
    show(conn.execute("INSERT INTO items VALUES (%s) RETURNING id", [b]))
    with conn.cursor().copy("COPY items (id) FROM STDIN") as copy:
        copy.write_row([c])
    with conn.cursor().copy("COPY items (id) FROM STDIN BINARY") as copy:
        copy.set_types(["text"])
        copy.write_row([d])

    rows = conn.execute("SELECT id, refs FROM items WHERE id = %s", [a])
    found, refs = rows.fetchone()
    print(found)
    query = "SELECT id FROM items WHERE id = ANY (%s) ORDER BY id"
    show(conn.execute(query, [[a, c]]))
    query = "SELECT id FROM items WHERE id > %s ORDER BY id LIMIT 2"
    show(conn.execute(query, [a]))
    print(*refs)
    try:
        conn.execute("INSERT INTO items VALUES (%s)", [typo])
    except psycopg.Error as error:
        print(error.sqlstate)
