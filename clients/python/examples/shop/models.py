# shop/models.py
from django.db import models

import pgmuid
from pgmuid.django import MuidField


class Customer(models.Model):
    id = MuidField(primary_key=True)  # made by the database


class Order(models.Model):
    id = MuidField(primary_key=True, default=pgmuid.generate)  # made in Python
    customer = models.ForeignKey(Customer, on_delete=models.CASCADE)
