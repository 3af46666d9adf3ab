# blog/models.py
from django.contrib.auth.models import AbstractUser
from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models

from pgmuid.django import MuidField


def old_key():
    return models.BigIntegerField(
        null=True, unique=True, editable=False, db_default=None
    )


class User(AbstractUser):
    id = MuidField(primary_key=True)
    id_old = old_key()


class Note(models.Model):
    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = models.TextField()
    subject = GenericForeignKey()
    text = models.TextField()


class Post(models.Model):
    id = MuidField(primary_key=True)
    id_old = old_key()
    created_at = models.DateTimeField(auto_now_add=True)
    title = models.TextField()
    author = models.ForeignKey(User, models.CASCADE)
    readers = models.ManyToManyField(User, related_name="read_posts")
    notes = GenericRelation(Note, related_query_name="post")
