"""Public ids in a view's path, and in its cursors."""

from typing import TYPE_CHECKING, Any

from django.core.exceptions import ImproperlyConfigured
from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination

from .. import InvalidMuid, Kind
from .._public import parse_once
from ..django._kinds import given_kind_at, kind_of, kind_of_field

if TYPE_CHECKING:
    from rest_framework.generics import GenericAPIView

    _View = GenericAPIView[Any]
else:
    _View = object


def _parse_or_404(kind: Kind, text: Any) -> str:
    try:
        return parse_once(kind, text)
    except InvalidMuid as error:
        raise NotFound(str(error)) from None


class PublicLookupMixin(_View):
    """Makes a generic view or a view set find its object by a public id."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        # Not at the top: that module loads the default pagination, which may be ours.
        from rest_framework.generics import GenericAPIView

        super().__init_subclass__(**kwargs)
        earlier_bases = cls.__mro__[: cls.__mro__.index(PublicLookupMixin)]
        if GenericAPIView in earlier_bases:
            raise ImproperlyConfigured(
                "PublicLookupMixin must come before the view among the bases of"
                f" {cls.__name__}, which would otherwise take plain ids."
            )

    def get_object(self) -> Any:
        kind = kind_of(self.get_queryset().model, self.lookup_field)
        if kind is None:
            return super().get_object()

        # The public id is put back, since links may be built from these arguments.
        name = self.lookup_url_kwarg or self.lookup_field
        public = self.kwargs
        self.kwargs = {**public, name: _parse_or_404(kind, public[name])}
        try:
            return super().get_object()
        finally:
            self.kwargs = public


class PublicCursorPagination(CursorPagination):
    """Its cursors hold public ids.  An ordinary cursor is only base64 of the id."""

    ordering = "-pk"
    _kind: Kind | None = None  # of the first field in the order

    def get_ordering(self, request: Any, queryset: Any, view: Any) -> tuple[str, ...]:
        first, *others = super().get_ordering(request, queryset, view)
        name = first.removeprefix("-")
        if name in queryset.query.annotations:
            self._kind = kind_of_field(queryset.query.annotations[name].output_field)
            return first, *others

        self._kind = kind_of(queryset.model, name)
        # A relation's position would be the related object's name, not its key.
        if self._kind is not None and name != "pk":
            first = first.replace(name, queryset.model._meta.get_field(name).attname)
        return first, *others

    def encode_cursor(self, cursor: Any) -> str:
        if self._kind is not None and cursor.position is not None:
            cursor = cursor._replace(position=self._kind.format(cursor.position))
        return super().encode_cursor(cursor)

    def decode_cursor(self, request: Any) -> Cursor | None:
        cursor: Any = super().decode_cursor(request)
        if self._kind is not None and cursor and cursor.position is not None:
            id = _parse_or_404(self._kind, cursor.position)
            cursor = cursor._replace(position=id)
        return cursor  # type: ignore[no-any-return]


def refuse_plain_ids_in_view(view: Any, model: Any) -> None:
    """A search and an ordinary cursor go round a serializer."""
    name = type(view).__name__
    for search_field in getattr(view, "search_fields", None) or ():
        if given_kind_at(model, str(search_field).lstrip("^=@$")):
            raise ImproperlyConfigured(
                f'"{search_field}" in the search_fields of {name} would take plain ids.'
                " Remove it, and filter by id with PublicFilterBackend."
            )
    pages = getattr(view, "paginator", None)
    if isinstance(pages, CursorPagination) and not isinstance(
        pages, PublicCursorPagination
    ):
        first = pages.ordering if isinstance(pages.ordering, str) else pages.ordering[0]
        if given_kind_at(model, first.removeprefix("-")):
            raise ImproperlyConfigured(
                f"The cursors of {name} would hold plain ids."
                " Derive its pagination_class from PublicCursorPagination."
            )
