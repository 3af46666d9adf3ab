# blog/migrations/0002_muid.py
from django.db import migrations

from pgmuid.django import MuidExtension


class Migration(migrations.Migration):
    dependencies = [("blog", "0001_initial")]
    operations = [MuidExtension()]
