"""id__time, and lookups on it that use the id's index in both editions.

Each is a class of this module, so that a queryset which has it can be pickled.
"""

from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any, ClassVar

from django.db import models
from django.db.models import lookups
from django.utils.timezone import get_default_timezone, is_naive

from .. import max_at, min_at
from ._field import MuidField

_FIRST = datetime(1970, 1, 1, tzinfo=timezone.utc)
_END = datetime(2321, 1, 1, tzinfo=timezone.utc)


@MuidField.register_lookup
class MuidTime(models.Transform):
    """An id's time: muid_time(id)."""

    lookup_name = "time"
    function = "muid_time"
    output_field = models.DateTimeField()


class _ById(lookups.Lookup):
    """Compares the id with bounds, in place of its time with constants."""

    id_template: ClassVar[str]
    bounds: ClassVar[tuple[Callable[[datetime], str], ...]]

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        times = self.rhs if isinstance(self.rhs, list | tuple) else [self.rhs] * 2
        times = [
            time.replace(tzinfo=get_default_timezone()) if is_naive(time) else time
            for time in times
            if isinstance(time, datetime)
        ]
        # Outside the range of ids, the bounds would not be exact.
        if len(times) < 2 or not all(_FIRST <= time < _END for time in times):
            return super().as_sql(compiler, connection)
        sql, params = compiler.compile(self.lhs.lhs)
        ids = (bound(time) for bound, time in zip(self.bounds, times, strict=False))
        return f"{sql} {self.id_template}", (*params, *ids)


@MuidTime.register_lookup
class TimeGreaterThanOrEqual(_ById, lookups.GreaterThanOrEqual):
    id_template = ">= %s"
    bounds = (min_at,)


@MuidTime.register_lookup
class TimeGreaterThan(_ById, lookups.GreaterThan):
    id_template = "> %s"
    bounds = (max_at,)


@MuidTime.register_lookup
class TimeLessThan(_ById, lookups.LessThan):
    id_template = "< %s"
    bounds = (min_at,)


@MuidTime.register_lookup
class TimeLessThanOrEqual(_ById, lookups.LessThanOrEqual):
    id_template = "<= %s"
    bounds = (max_at,)


@MuidTime.register_lookup
class TimeExact(_ById, lookups.Exact):
    id_template = "BETWEEN %s AND %s"
    bounds = (min_at, max_at)


@MuidTime.register_lookup
class TimeRange(_ById, lookups.Range):
    id_template = "BETWEEN %s AND %s"
    bounds = (min_at, max_at)
