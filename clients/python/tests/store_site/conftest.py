"""The manual's store, on SQLite or on the edition that $MUID_EDITION names.

A process has one Django site, so this one has a folder of its own.
"""

import os

import django
import pytest
from django.conf import settings
from django.db import connection, transaction
from django.test.utils import setup_test_environment

DATABASE = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
if "MUID_EDITION" in os.environ:
    DATABASE = {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": os.environ["PGDATABASE"],
    }
LOADERS = [
    ("django.template.loaders.locmem.Loader", {"404.html": "{{ exception }}"}),
    "django.template.loaders.app_directories.Loader",
]

os.environ["SEAL_KEYS"] = f"{'11' * 32},{'22' * 32}"
settings.configure(
    DATABASES={"default": DATABASE},
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    INSTALLED_APPS=[
        "pgmuid.django",
        "rest_framework",
        "drf_spectacular",
        "django_filters",
        "store",
    ],
    REST_FRAMEWORK={
        "DEFAULT_AUTHENTICATION_CLASSES": [],
        "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
        "TEST_REQUEST_DEFAULT_FORMAT": "json",
        "UNAUTHENTICATED_USER": None,
    },
    ROOT_URLCONF="site_urls",
    SECRET_KEY="not a key for seals",
    STATIC_URL="/static/",
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {"loaders": LOADERS},
        }
    ],
)
django.setup()
setup_test_environment()


@pytest.fixture(autouse=True)
def tables():
    from store.models import Article, Customer, Order

    with connection.schema_editor() as editor:
        for model in (Customer, Article, Order):
            editor.create_model(model)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    with connection.schema_editor() as editor:
        for model in (Order, Article, Customer):
            editor.delete_model(model)
