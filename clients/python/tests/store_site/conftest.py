"""The manual's store, on SQLite or on the edition that $MUID_EDITION names.

A process has one Django site, so this one has a folder of its own.
"""

import os
from types import SimpleNamespace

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
        "OPTIONS": {"options": "-c search_path=public,muid"},
        "TEST": {"TEMPLATE": os.environ["PGDATABASE"]},
    }
PAGES = {"404.html": "{{ exception }}", "form.html": "{{ form }}"}
CONTEXT_PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
]
LOADERS = [
    ("django.template.loaders.locmem.Loader", PAGES),
    "django.template.loaders.app_directories.Loader",
]

os.environ["SEAL_KEYS"] = f"{'11' * 32},{'22' * 32}"
settings.configure(
    DATABASES={"default": DATABASE},
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    INSTALLED_APPS=[
        "django.contrib.admin",
        "django.contrib.auth",
        "django.contrib.contenttypes",
        "django.contrib.sessions",
        "pgmuid.django",
        "rest_framework",
        "drf_spectacular",
        "django_filters",
        "store",
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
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
            "OPTIONS": {"loaders": LOADERS, "context_processors": CONTEXT_PROCESSORS},
        }
    ],
)
django.setup()
setup_test_environment()


@pytest.fixture(scope="session")
def site():
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True)
    yield
    connection.creation.destroy_test_db(name, verbosity=0)


@pytest.fixture(autouse=True)
def rolled_back(site):
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture
def rows():
    """Three customers, each with an order for the one article."""
    from store.models import Article, Customer

    article = Article.objects.create()
    customers = [Customer.objects.create(name=name) for name in "abc"]
    orders = [customer.order_set.create() for customer in customers]
    article.order_set.set(orders)
    return SimpleNamespace(article=article, customers=customers, orders=orders)
