"""Importing this lets the admin's search find a row by a public id."""

from typing import Any

from django.contrib.admin import ModelAdmin
from django.db.models import Q

from .. import is_valid
from ._kinds import given_kind_at
from ._wrapping import Method, wrap

_LOOKUPS_OF_SEARCH = (
    "exact",
    "iexact",
    "contains",
    "icontains",
    "startswith",
    "istartswith",
)


def _path_of(search_field: str) -> str:
    path = str(search_field).lstrip("^=@")
    head, _, last = path.rpartition("__")
    return head if last in _LOOKUPS_OF_SEARCH else path


@wrap(ModelAdmin, "get_search_results")
def _search(
    admin: Any, original: Method, request: Any, queryset: Any, search_term: str
) -> Any:
    found, may_have_duplicates = original(admin, request, queryset, search_term)
    term = search_term.strip()
    has_id = Q()
    for path in {"pk", *map(_path_of, admin.get_search_fields(request))}:
        kind = given_kind_at(queryset.model, path)
        if kind and (kind.is_valid(term) or is_valid(term)):
            has_id |= Q(**{path: term if is_valid(term) else kind.parse(term)})
    if not has_id:
        return found, may_have_duplicates
    by_id = queryset.filter(has_id)
    either = Q(pk__in=by_id.values("pk")) | Q(pk__in=found.values("pk"))
    return queryset.filter(either), may_have_duplicates
