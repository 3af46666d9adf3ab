"""One Django site, whose tests must pass whichever kind of key its models have.

A process has one user model, and so one kind of key.  $MUID_KEY names it: bigint,
database or python.  The site runs on SQLite, unless $MUID_EDITION names the edition
that the database of $PGDATABASE has.
"""

import os
import sys
import tempfile
from pathlib import Path

import django
import pytest
from bakery_settings import BAKER_CUSTOM_FIELDS_GEN
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.test.utils import setup_test_environment

DATABASE = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
if "MUID_EDITION" in os.environ:
    DATABASE = {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": os.environ["PGDATABASE"],
        "OPTIONS": {"options": "-c search_path=public,muid"},
    }
    if os.environ["MUID_EDITION"] == "sql":
        DATABASE["TEST"] = {"TEMPLATE": os.environ["PGDATABASE"]}
else:
    # Tests on SQLite need no driver for PostgreSQL.
    sys.modules.update(psycopg=None, psycopg2=None)

settings.configure(
    DATABASES={"default": DATABASE},
    INSTALLED_APPS=[
        "django.contrib.admin",
        "django.contrib.auth",
        "django.contrib.contenttypes",
        "django.contrib.messages",
        "django.contrib.sessions",
        "pgmuid.django",
        "rest_framework",
        "drf_spectacular",
        "django_filters",
        "club",
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
    AUTH_USER_MODEL="club.User",
    BAKER_CUSTOM_FIELDS_GEN=BAKER_CUSTOM_FIELDS_GEN,
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    MIGRATION_MODULES={"club": "club_migrations"},
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    REST_FRAMEWORK={
        "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
        "DEFAULT_AUTHENTICATION_CLASSES": [],
        "DEFAULT_FILTER_BACKENDS": [
            "django_filters.rest_framework.DjangoFilterBackend"
        ],
    },
    ROOT_URLCONF="club.urls",
    SECRET_KEY="test",
    STATIC_URL="/static/",
)
django.setup()


def add_extension(migration):
    """As the manual says to, for the app that has the user model."""
    start = "operations = ["
    operation = "pgmuid.django.MuidExtension(),"
    migration.write_text(migration.read_text().replace(start, start + operation))


@pytest.fixture(scope="session")
def site():
    """The database as Django's test runner makes it, from generated migrations."""
    setup_test_environment()
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "club_migrations")
        package.mkdir()
        (package / "__init__.py").touch()
        sys.path.insert(0, folder)
        call_command("makemigrations", "club", verbosity=0)
        add_extension(package / "0001_initial.py")
        connection.close()  # A template can have no connections.
        name = connection.settings_dict["NAME"]
        connection.creation.create_test_db(verbosity=0, autoclobber=True)
        yield
        connection.creation.destroy_test_db(name, verbosity=0)


@pytest.fixture(autouse=True)
def rolled_back(site):
    with transaction.atomic():
        yield
        if not connection.needs_rollback:
            connection.check_constraints()
        transaction.set_rollback(True)
