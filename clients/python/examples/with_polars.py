import os

import polars as pl

query = "SELECT id::text, parent_id::text, refs::text[] FROM items ORDER BY items.id"
frame = pl.read_database_uri(query, os.environ["DATABASE_URL"])
