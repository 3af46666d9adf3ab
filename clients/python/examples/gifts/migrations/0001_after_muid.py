# gifts/migrations/0001_after_muid.py
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("shop", "0001_muid")]
