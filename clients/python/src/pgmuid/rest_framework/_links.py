"""Refuses the links of an ordinary serializer that would hold plain ids.

Only the URL can tell, since a route's converter may make the id public.
"""

from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.urls import Resolver404, get_script_prefix, resolve

from .. import Kind
from ._views import PublicLookupMixin


def _takes_public_ids(url: str) -> bool:
    path = unquote(urlsplit(url).path).removeprefix(get_script_prefix())
    try:
        view = resolve(f"/{path}").func
    except Resolver404:
        return False
    return issubclass(getattr(view, "cls", object), PublicLookupMixin)


def watch_link(field: Any, kind: Kind, author: str, *, is_declared: bool) -> None:
    """A declared link may be meant for an internal view, which takes plain ids."""
    usual_url = field.get_url

    def get_url(obj: Any, *args: Any, **kwargs: Any) -> Any:
        url = usual_url(obj, *args, **kwargs)
        id = getattr(obj, field.lookup_field, None)
        # A prefixed id contains the plain one.
        is_plain = url and id and id in url.replace(kind.format(id), "")
        if is_plain and (not is_declared or _takes_public_ids(url)):
            raise ImproperlyConfigured(
                f"{author} would link to a plain id of a model that has an id_kind."
                " Derive that class from PublicHyperlinkedModelSerializer."
            )
        return url

    field.get_url = get_url
