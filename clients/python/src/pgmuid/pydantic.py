"""A Pydantic type: a str that must be an id."""

from typing import Annotated

from pydantic import AfterValidator, WithJsonSchema

from . import parse

__all__ = ["Muid"]

Muid = Annotated[
    str,
    AfterValidator(parse),
    WithJsonSchema(
        {
            "type": "string",
            "format": "muid",
            "pattern": "^[0-9A-Za-z]{16}$",
            "minLength": 16,
            "maxLength": 16,
            "examples": ["A2kXZ3W14Yc8Pl20"],
        }
    ),
]
