"""For the methods of frameworks that have no hook for us."""

from collections.abc import Callable
from functools import wraps
from typing import Any

Method = Callable[..., Any]


def wrap(owner: type, name: str) -> Callable[[Method], None]:
    """Replace a method with a function that gets the original after self."""
    original = getattr(owner, name)

    def replace(wrapper: Method) -> None:
        @wraps(original)
        def method(self: Any, *args: Any, **kwargs: Any) -> Any:
            return wrapper(self, original, *args, **kwargs)

        setattr(owner, name, method)

    return replace
