"""muid for Django REST framework.

Importing this makes a ModelSerializer use the field below for each MuidField.
"""

from typing import Any

from rest_framework import serializers

from .. import InvalidMuid, parse
from ..django import MuidField as _ModelField

__all__ = ["MuidField"]


class MuidField(serializers.CharField):
    """A string that must be an id.  Nothing is trimmed or converted."""

    def to_internal_value(self, data: Any) -> str:
        try:
            return parse(data)
        except InvalidMuid as error:
            raise serializers.ValidationError(str(error), code="invalid") from None


serializers.ModelSerializer.serializer_field_mapping[_ModelField] = MuidField
