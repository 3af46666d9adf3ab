# blog/models.py
from django.contrib.auth.models import AbstractUser
from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models

from pgmuid.migrating.django import EitherKeyField, EitherObjectIdField


def automatic_key():
    return models.BigAutoField(auto_created=True, primary_key=True, verbose_name="ID")


class User(AbstractUser):
    id = EitherKeyField(automatic_key())


class Note(models.Model):
    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = EitherObjectIdField(models.PositiveIntegerField())
    subject = GenericForeignKey()
    text = models.TextField()


class Post(models.Model):
    id = EitherKeyField(automatic_key())
    created_at = models.DateTimeField(auto_now_add=True)
    title = models.TextField()
    author = models.ForeignKey(User, models.CASCADE)
    readers = models.ManyToManyField(User, related_name="read_posts")
    notes = GenericRelation(Note, related_query_name="post")
