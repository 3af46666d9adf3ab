from django.contrib.auth.models import AbstractUser
from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models


class User(AbstractUser):
    pass


class Note(models.Model):
    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = models.PositiveIntegerField()
    subject = GenericForeignKey()
    text = models.TextField()


class Post(models.Model):
    created_at = models.DateTimeField(auto_now_add=True)
    title = models.TextField()
    author = models.ForeignKey(User, models.CASCADE)
    readers = models.ManyToManyField(User, related_name="read_posts")
    notes = GenericRelation(Note, related_query_name="post")
