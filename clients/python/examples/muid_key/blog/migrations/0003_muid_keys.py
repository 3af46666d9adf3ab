# blog/migrations/0003_muid_keys.py
from django.db import migrations, models

from pgmuid.migrating.django import AdoptMuidKey, AdoptObjectId


class Migration(migrations.Migration):
    dependencies = [("blog", "0002_muid")]
    operations = [
        AdoptMuidKey("user"),
        AdoptMuidKey("post"),
        AdoptObjectId("note", "object_id", models.TextField()),
    ]
