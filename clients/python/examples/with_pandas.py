import os

import pandas as pd
from sqlalchemy import create_engine

from pgmuid.sqlalchemy import register

engine = create_engine(os.environ["DATABASE_URL"].replace(":", "+psycopg:", 1))
register(engine)  # for arrays
frame = pd.read_sql("SELECT *, muid_time(id) AS made FROM items ORDER BY id", engine)
engine.dispose()
