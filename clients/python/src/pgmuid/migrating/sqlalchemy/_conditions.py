"""Refuses each condition on a changing key that a switch would give other rows.

It does so in every state and on SQLite too, so that an application's tests find them.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError
from sqlalchemy.sql import expression, operators
from sqlalchemy.sql.functions import coalesce, count

from .._conditions import Holds, Operand, made_of, one_of, survives_switch
from .._names import Column

_EQUALITIES = (
    operators.eq,
    operators.ne,
    operators.in_op,
    operators.not_in_op,
    operators.is_,
    operators.is_not,
    operators.is_distinct_from,
    operators.is_not_distinct_from,
)


class HoldsKeys:
    """A type whose values a switch changes."""

    @property
    def key_column(self) -> Column:
        raise NotImplementedError


def _held_by_type(column_type: object) -> Operand:
    if isinstance(column_type, HoldsKeys):
        return column_type.key_column
    return Holds.NO_KEY


def _is_condition(node: object) -> bool:
    if not isinstance(node, sa.BinaryExpression):
        return False
    return operators.is_comparison(node.operator) or isinstance(node.type, sa.Boolean)


def _held_by_source(source: Any) -> Operand:
    is_column = isinstance(source, sa.ColumnClause)
    return _held_by_type(source.type) if is_column else _held_by(source)


def _held_by(node: Any) -> Operand:
    if isinstance(node, sa.Null):
        return Holds.NULL
    if isinstance(node, sa.BindParameter):
        return _held_by_type(node.type)
    if isinstance(node, sa.ColumnClause):
        # A subquery's column holds what the expression behind it does.
        return one_of(map(_held_by_source, node.base_columns))
    if isinstance(node, sa.SelectBase):
        return one_of(map(_held_by, node.selected_columns))
    if isinstance(node, sa.Label | sa.Grouping | sa.ScalarSelect):
        return _held_by(node.element)
    if isinstance(node, sa.Case):
        results = [result for _, result in node.whens]
        otherwise = sa.null() if node.else_ is None else node.else_
        return one_of(map(_held_by, [*results, otherwise]))
    if isinstance(node, sa.Over | sa.FunctionFilter):
        return _held_by(node.element if isinstance(node, sa.Over) else node.func)
    # A condition inside this one is checked when its own turn comes.
    if isinstance(node, count | sa.Exists) or _is_condition(node):
        return Holds.NO_KEY
    if isinstance(node, coalesce):
        return one_of(map(_held_by, node.clauses))
    if isinstance(node, expression.ClauseList):
        return one_of(map(_held_by, node.clauses))
    if isinstance(node, sa.UnaryExpression) and node.operator is operators.distinct_op:
        return _held_by(node.element)
    return made_of(map(_held_by, node.get_children()))


def _columns(node: Any, width: int) -> list[Operand]:
    """What each column of a row holds, as in tuple_(a, b).in_(...)."""
    while isinstance(node, sa.Grouping | sa.ScalarSelect):
        node = node.element
    if isinstance(node, sa.Tuple):
        if all(isinstance(row, sa.Tuple) for row in node.clauses):
            rows = [_columns(row, width) for row in node.clauses]
            return [one_of(column) for column in zip(*rows, strict=True)]
        return [_held_by(column) for column in node.clauses]
    if isinstance(node, sa.SelectBase):
        return [_held_by(column) for column in node.selected_columns]
    if isinstance(node.type, sa.TupleType):
        return [_held_by_type(column_type) for column_type in node.type.types]
    return [made_of([_held_by(node)])] * width


def check_condition(node: Any) -> None:
    """Raise an error if this is a comparison that a switch would change."""
    if not _is_condition(node):
        return
    if isinstance(node.left, sa.Tuple):
        width = len(node.left.clauses)
        lefts, rights = _columns(node.left, width), _columns(node.right, width)
    else:
        lefts, rights = [_held_by(node.left)], [_held_by(node.right)]
    is_equality = node.operator in _EQUALITIES
    is_test_for_null = is_equality and rights == [Holds.NULL]
    for left, right in zip(lefts, rights, strict=False):
        if not is_test_for_null and not survives_switch(
            left, right, is_equality=is_equality
        ):
            raise ArgumentError(
                f'The condition "{node}" on a key that muid-migrate changes would find'
                " other rows after the switch. Use ==, !=, in_(), not_in() or is_() on"
                " the key itself, with values or with another EitherKey of the same"
                " table. For a range or a page, filter on another column, such as the"
                " time of creation."
            )
