"""What Pydantic does not tell a type, and only the code that called it knows."""

import inspect
from collections.abc import Iterator
from contextvars import ContextVar
from types import FrameType, UnionType
from typing import Any, Union, get_origin

# These call a route, and validate its response.
_ROUTING_MODULES = ("fastapi.routing", "ninja.operation")

# True while Django Ninja's encoder calls model_dump().
is_writing_response = ContextVar("is_writing_response", default=False)


def _callers() -> Iterator[tuple[str, FrameType]]:
    frame = inspect.currentframe()
    while frame is not None:
        yield frame.f_globals.get("__name__", ""), frame
        frame = frame.f_back


def unions_being_built() -> Iterator[Any]:
    for module, frame in _callers():
        if module.startswith("pydantic."):
            for value in list(frame.f_locals.values()):
                if get_origin(value) in (Union, UnionType):
                    yield value


def is_reading_request() -> bool:
    """FastAPI and Django Ninja validate a request just as they do a row."""
    callee = ""
    for module, _ in _callers():
        if module == "ninja.params.models":
            return True
        if module == "fastapi.dependencies.utils":
            # It also calls the application's dependencies, which may read rows.
            return callee.startswith("fastapi._compat")
        if module in _ROUTING_MODULES:
            return False
        callee = module
    return False
