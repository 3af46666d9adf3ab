# gifts/models.py
from django.contrib.postgres.fields import ArrayField
from django.db import models

from pgmuid.django import MuidField


class MuidModel(models.Model):
    id = MuidField(primary_key=True)

    class Meta:
        abstract = True


class Gift(MuidModel):
    recipients = ArrayField(MuidField(), default=list, blank=True)
