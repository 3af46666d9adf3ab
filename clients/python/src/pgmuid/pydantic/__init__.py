"""Pydantic types: a str that must be an id, and ones for public ids."""

from ._muid import Muid
from ._public import PublicInput, PublicOutput

__all__ = ["Muid", "PublicInput", "PublicOutput"]
