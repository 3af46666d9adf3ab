"""Each test gets a copy of the database $PGDATABASE, which has muid."""

import os
import sys

import django
import pytest
from django.core.management import call_command
from django.db import connection as django_connection
from steps import Site, new_database


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
    return Site(tmp_path_factory.mktemp("site"))


@pytest.fixture(autouse=True)
def database():
    new_database()


@pytest.fixture
def blog(site):
    """The first release's models, in this process."""
    sys.path.insert(0, str(site.first))
    django.setup()
    call_command("migrate", verbosity=0)
    from blog import models

    yield models
    django_connection.close()
