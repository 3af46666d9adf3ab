# settings.py
BAKER_CUSTOM_FIELDS_GEN = {"pgmuid.django.MuidField": "pgmuid.generate"}
