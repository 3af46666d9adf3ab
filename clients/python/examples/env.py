# Alembic's env.py
from alembic import context
from orm import Base, engine

from pgmuid.alembic import render_item

with engine.connect() as connection:
    context.configure(
        connection, target_metadata=Base.metadata, render_item=render_item
    )
    with context.begin_transaction():
        context.run_migrations()
