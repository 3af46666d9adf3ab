"""The kind of key that this run gives every model."""

import itertools
import os

from django.db import models

import pgmuid
from pgmuid.django import MuidField

KEY = os.environ.get("MUID_KEY", "database")
_unused_numbers = itertools.count(1_000_000)


def key_field():
    if KEY == "bigint":
        return models.BigAutoField(primary_key=True)
    if KEY == "python":
        return MuidField(primary_key=True, default=pgmuid.generate)
    assert KEY == "database"
    return MuidField(primary_key=True)


def reference_field():
    """A column that holds a key, with no foreign key."""
    return models.BigIntegerField() if KEY == "bigint" else MuidField()


def unused_key():
    return next(_unused_numbers) if KEY == "bigint" else pgmuid.generate()


def is_key(value):
    return type(value) is int if KEY == "bigint" else pgmuid.is_valid(value)
