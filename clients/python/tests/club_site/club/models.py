from django.contrib.auth.models import AbstractUser
from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models

from pgmuid.django import GenMuid, MuidField

from .keys import key_field, reference_field


class Model(models.Model):
    id = key_field()

    class Meta:
        abstract = True


class User(Model, AbstractUser):
    pass


class Token(Model):
    """Has no column but its key."""


class Note(Model):
    """Refers to any model, through text."""

    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = models.CharField(max_length=20)
    target = GenericForeignKey()
    text = models.CharField(max_length=20)


class Vote(Model):
    """Refers to any model, through a column of the key's own type."""

    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = reference_field()
    target = GenericForeignKey()


class Topic(Model):
    name = models.CharField(max_length=20)


class Team(Model):
    name = models.CharField(max_length=20, unique=True)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, blank=True)
    topics = models.ManyToManyField(Topic, blank=True)
    notes = GenericRelation(Note, related_query_name="team")
    votes = GenericRelation(Vote, related_query_name="team")


class League(Team):
    level = models.IntegerField(default=1)


class Badge(models.Model):
    team = models.OneToOneField(Team, models.CASCADE, primary_key=True)


class Player(Model):
    team = models.ForeignKey(Team, models.CASCADE)
    name = models.CharField(max_length=20)


class Ticket(Model):
    """Has muid columns beside its key."""

    code = MuidField(db_default=GenMuid(), unique=True, blank=True)
    event = MuidField()
    previous = MuidField(null=True, blank=True)


class Scan(Model):
    ticket = models.ForeignKey(Ticket, models.CASCADE, to_field="code", null=True)
