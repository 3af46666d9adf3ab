"""id__time, and lookups on it that use the id's index in both editions."""

from datetime import datetime, timezone
from typing import Any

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


def _by_id(lookup: type[Any], template: str, *bounds: Any) -> None:
    """Compare the id with bounds, in place of its time with constants."""

    def as_sql(self: Any, compiler: Any, connection: Any) -> Any:
        times = self.rhs if isinstance(self.rhs, list | tuple) else [self.rhs] * 2
        times = [
            time.replace(tzinfo=get_default_timezone()) if is_naive(time) else time
            for time in times
            if isinstance(time, datetime)
        ]
        # Outside the range of ids, the bounds would not be exact.
        if len(times) < 2 or not all(_FIRST <= time < _END for time in times):
            return lookup.as_sql(self, compiler, connection)
        sql, params = compiler.compile(self.lhs.lhs)
        ids = (bound(time) for bound, time in zip(bounds, times, strict=False))
        return f"{sql} {template}", (*params, *ids)

    MuidTime.register_lookup(type(lookup.__name__, (lookup,), {"as_sql": as_sql}))


_by_id(lookups.GreaterThanOrEqual, ">= %s", min_at)
_by_id(lookups.GreaterThan, "> %s", max_at)
_by_id(lookups.LessThan, "< %s", min_at)
_by_id(lookups.LessThanOrEqual, "<= %s", max_at)
_by_id(lookups.Exact, "BETWEEN %s AND %s", min_at, max_at)
_by_id(lookups.Range, "BETWEEN %s AND %s", min_at, max_at)
