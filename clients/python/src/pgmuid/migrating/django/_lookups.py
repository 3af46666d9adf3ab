"""Refuses each condition on a changing key that a switch would give other rows.

It does so in every state and on SQLite too, so that a site's own tests find them.
"""

from typing import Any

from django.core.exceptions import FieldError
from django.db import models
from django.db.models import expressions, functions
from django.db.models.sql import Query

from .._conditions import Holds, Operand, made_of, one_of, survives_switch

SAFE_LOOKUPS = ("exact", "in", "isnull")

# The value of each of these is that of one of its parts.
_PASSING = (
    expressions.ExpressionList,
    expressions.ExpressionWrapper,
    expressions.Ref,
    expressions.Subquery,
    functions.Coalesce,
)


class HoldsKeys:
    """A field whose values a switch changes."""

    def holds(self) -> Operand:
        raise NotImplementedError


def refusal(lookup_name: str) -> FieldError:
    return FieldError(
        f'This "{lookup_name}" lookup on a key that muid-migrate changes would find'
        ' other rows after the switch. Use "exact", "in" or "isnull" on the key itself,'
        " with values or with another column of the same key. For a range or a page,"
        " filter on another column, such as the time of creation."
    )


def held_by_field(field: Any) -> Operand:
    while isinstance(field, models.ForeignKey):
        field = field.target_field
    return field.holds() if isinstance(field, HoldsKeys) else Holds.NO_KEY


def _selected(query: Any) -> list[Operand]:
    if query.combinator:
        parts = [_selected(part) for part in query.combined_queries]
        return [one_of(column) for column in zip(*parts, strict=False)]
    columns = [*query.select, *query.annotation_select.values()]
    return [_held_by(column) for column in columns] or [Holds.NO_KEY]


def _held_by(node: Any) -> Operand:
    if isinstance(node, expressions.Col):
        return held_by_field(node.target)
    if isinstance(node, expressions.Value):
        if node.value is None:
            return Holds.NULL
        return held_by_field(vars(node).get("output_field"))
    if isinstance(node, Query):
        return one_of(_selected(node))
    if isinstance(node, expressions.Case):
        results = [*(case.result for case in node.cases), node.default]
        return one_of(map(_held_by, results))
    if isinstance(node, expressions.Window):
        return made_of([_held_by(node.get_source_expressions()[0])])
    # A condition inside this one is checked when its own turn comes.
    if isinstance(node, models.Count | models.Exists | models.Lookup):
        return Holds.NO_KEY
    if not isinstance(node, expressions.BaseExpression):
        return Holds.NO_KEY
    parts = map(_held_by, node.get_source_expressions())
    return one_of(parts) if isinstance(node, _PASSING) else made_of(parts)


def _without_cast_to_text(node: Any) -> Any:
    is_cast = isinstance(node, functions.Cast)
    if is_cast and isinstance(node.output_field, models.CharField | models.TextField):
        return node.get_source_expressions()[0]
    return node


def _pairs(left: Any, right: Any) -> list[tuple[Operand, Operand]]:
    """What the two sides hold, for each of the columns that a lookup compares."""
    if isinstance(left, expressions.ColPairs):
        columns = [_held_by(column) for column in left.get_cols()]
        if isinstance(right, expressions.ColPairs):
            return list(zip(columns, map(_held_by, right.get_cols()), strict=False))
        return [(column, column) for column in columns]

    held = _held_by(left)
    if not hasattr(right, "resolve_expression"):
        # Values are prepared by the field of the other side.
        items = right if isinstance(right, list | tuple) else []
        others = [item for item in items if hasattr(item, "resolve_expression")]
        return [(held, held), *((held, _held_by(other)) for other in others)]

    other = _held_by(right)
    # An object_id of text is joined to a key by a cast.
    if held is Holds.ANY_KEY:
        other = _held_by(_without_cast_to_text(right))
    elif other is Holds.ANY_KEY:
        held = _held_by(_without_cast_to_text(left))
    return [(held, other)]


def _checked_sql(lookup: Any, compiler: Any, connection: Any) -> Any:
    name = lookup.lookup_name
    if name != "isnull":
        for left, right in _pairs(lookup.lhs, lookup.rhs):
            if not survives_switch(left, right, is_equality=name in SAFE_LOOKUPS):
                raise refusal(name)
    return lookup.as_sql(compiler, connection)


def watch_conditions() -> None:
    """A field is not asked about lookups on relations to it, or on expressions."""
    for vendor in ("postgresql", "sqlite"):
        setattr(models.Lookup, f"as_{vendor}", _checked_sql)
