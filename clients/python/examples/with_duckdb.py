import duckdb

duckdb.sql("ATTACH '' AS app (TYPE postgres, READ_ONLY)")  # uses PGHOST and the like
rows = duckdb.sql("SELECT id, parent_id, refs FROM app.items ORDER BY id").fetchall()
