/*
 * schedule.c
 *	  Which partitions a table should have at this time.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/partition/partition.h"

static TimestampTz
from_now(PGFunction operation, TimestampTz now, Datum interval)
{
	return DatumGetTimestampTz(
		DirectFunctionCall2(operation, TimestampTzGetDatum(now), interval));
}

/* From the arguments of muid_maintain_partitions(). */
Schedule
muid_read_schedule(FunctionCallInfo fcinfo)
{
	Schedule schedule = {.step = *PG_GETARG_INTERVAL_P(1),
						 .now = GetCurrentTransactionStartTimestamp(),
						 .cutoff = DT_NOBEGIN};

	muid_check_step(&schedule.step);
	schedule.horizon =
		from_now(timestamptz_pl_interval, schedule.now, PG_GETARG_DATUM(2));
	if (schedule.horizon < schedule.now)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("\"ahead\" must not be negative")));
	(void) muid_time_to_ns(schedule.horizon);

	if (!PG_ARGISNULL(3))
		schedule.cutoff =
			from_now(timestamptz_mi_interval, schedule.now, PG_GETARG_DATUM(3));
	if (schedule.cutoff >= schedule.now)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("\"keep\" must be positive"),
						errhint("To drop nothing, leave it out.")));
	return schedule;
}

/*
 * Where the partitions that have begun end, or else the start of this step.
 * After a long pause, steps that would be dropped at once are passed over,
 * unless rows of theirs may be waiting in a default partition.
 */
static Bound
find_start(const Parent *parent, const Schedule *schedule)
{
	const Range *last = NULL;
	ListCell *cell;

	foreach(cell, parent->ranges)
	{
		if (((Range *) lfirst(cell))->since.time <= schedule->now)
			last = lfirst(cell);
	}
	if (last == NULL)
		return muid_bound_at(Max(muid_step_start(&schedule->step, schedule->now),
								 muid_ns_to_time(0)));
	if (last->until.time < schedule->cutoff &&
		!OidIsValid(parent->default_partition))
	{
		TimestampTz first_kept =
			muid_step_start(&schedule->step, schedule->cutoff);

		if (first_kept > last->until.time)
			return muid_bound_at(first_kept);
	}
	return last->until;
}

/*
 * Fills what is free up to the horizon.  A range ends with its step or at the
 * next partition, so one short range brings odd bounds into line.
 */
List *
muid_due_ranges(const Parent *parent, const Schedule *schedule)
{
	Bound since = find_start(parent, schedule);
	ListCell *next = list_head(parent->ranges);
	List *ranges = NIL;

	while (since.time <= schedule->horizon)
	{
		const Range *old = next != NULL ? lfirst(next) : NULL;
		Bound until;

		if (old != NULL && muid_compare(&old->since.id, &since.id) <= 0)
		{
			if (muid_compare(&old->until.id, &since.id) > 0)
				since = old->until;
			next = lnext(parent->ranges, next);
			continue;
		}
		until = muid_bound_at(muid_step_end(&schedule->step, since.time));
		if (old != NULL && muid_compare(&old->since.id, &until.id) < 0)
			until = old->since;
		ranges = muid_append_range(ranges, since, until);
		since = until;
	}
	return ranges;
}

/* What lies between the partitions that have begun, from the first step that is kept. */
List *
muid_past_gaps(const Parent *parent, const Schedule *schedule)
{
	List *gaps = NIL;

	for (int next = 1; next < list_length(parent->ranges); next++)
	{
		Bound since = ((Range *) list_nth(parent->ranges, next - 1))->until;
		Bound until = ((Range *) list_nth(parent->ranges, next))->since;

		if (until.time > schedule->now)
			break;
		if (until.time <= schedule->cutoff || muid_equal(&since.id, &until.id))
			continue;
		if (since.time < schedule->cutoff)
		{
			TimestampTz first_kept =
				muid_step_start(&schedule->step, schedule->cutoff);

			if (first_kept > since.time)
				since = muid_bound_at(first_kept);
		}
		gaps = muid_append_range(gaps, since, until);
	}
	return gaps;
}

/* The part of a gap that lies in the same step as an id. */
Range *
muid_step_in_gap(const Range *gap, const Schedule *schedule, const Muid *id)
{
	TimestampTz time = muid_ns_to_time(muid_timestamp(id));
	TimestampTz start = muid_step_start(&schedule->step, time);
	TimestampTz end = muid_step_end(&schedule->step, time);
	Range *range = palloc(sizeof(Range));

	*range = *gap;
	if (start > gap->since.time)
		range->since = muid_bound_at(start);
	if (end <= gap->until.time)
		range->until = muid_bound_at(end);
	return range;
}

bool
muid_has_expired(const Range *range, const Schedule *schedule)
{
	/* A bound inside a microsecond leaves ids of that time below it. */
	return range->until.time < schedule->cutoff ||
		   (range->until.time == schedule->cutoff &&
			muid_slot(muid_unpack(&range->until.id), MUID_NS_PER_US) == 0);
}
