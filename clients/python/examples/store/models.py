# store/models.py
from django.db import models
from kinds import ARTICLE, CUSTOMER, ORDER

from pgmuid.django import MuidField


class Customer(models.Model):
    id_kind = CUSTOMER
    id = MuidField(primary_key=True)
    name = models.TextField()


class Article(models.Model):
    id_kind = ARTICLE
    id = MuidField(primary_key=True)


class Order(models.Model):
    id_kind = ORDER
    id = MuidField(primary_key=True)
    customer = models.ForeignKey(Customer, models.CASCADE)
    articles = models.ManyToManyField(Article, blank=True)
