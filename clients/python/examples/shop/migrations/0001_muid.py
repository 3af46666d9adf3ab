# shop/migrations/0001_muid.py
from django.db import migrations

from pgmuid.django import MuidExtension


class Migration(migrations.Migration):
    operations = [MuidExtension()]
