"""Tests that need a server use the database of $PGDATABASE as a template."""

import os

import pytest

# A process can hold only one Django site, so each of these runs when it is named.
collect_ignore = ["club_site", "migrating", "store_site"]


@pytest.fixture(scope="module")
def database(request):
    """A connection to a new database with muid, which PGDATABASE then names."""
    if "MUID_EDITION" not in os.environ:
        pytest.skip("needs a server; run scripts/test --frameworks")
    import psycopg

    template = os.environ["PGDATABASE"]
    name = f"{template}_{request.module.__name__}"
    with psycopg.connect(autocommit=True) as conn:
        conn.execute(f"DROP DATABASE IF EXISTS {name}")
        conn.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        conn.execute(f"ALTER DATABASE {name} SET search_path = public, muid")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PGDATABASE", name)
        with psycopg.connect(autocommit=True) as conn:
            yield conn
