/*
 * maintain.c
 *	  The one call that keeps a table's partitions up with the time.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_class.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "pg/partition/partition.h"

PG_FUNCTION_INFO_V1(muid_maintain_partitions);

typedef struct Schedule
{
	Interval step;
	TimestampTz now;
	TimestampTz horizon; /* to be covered */
	TimestampTz cutoff;	 /* what ends by then is dropped */
} Schedule;

static TimestampTz
from_now(PGFunction operation, TimestampTz now, Datum interval)
{
	return DatumGetTimestampTz(
		DirectFunctionCall2(operation, TimestampTzGetDatum(now), interval));
}

static Schedule
read_schedule(FunctionCallInfo fcinfo)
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
static List *
plan_ranges(const Parent *parent, const Schedule *schedule)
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

static bool
has_expired(const Range *range, const Schedule *schedule)
{
	/* A bound inside a microsecond leaves ids of that time below it. */
	return range->until.time < schedule->cutoff ||
		   (range->until.time == schedule->cutoff &&
			muid_slot(muid_unpack(&range->until.id), MUID_NS_PER_US) == 0);
}

static void
report(ReturnSetInfo *rsinfo, Oid partition, const char *action)
{
	char *name = DatumGetCString(
		DirectFunctionCall1(regclassout, ObjectIdGetDatum(partition)));
	Datum values[] = {CStringGetTextDatum(name), CStringGetTextDatum(action)};

	tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, values,
						 (bool[]){false, false});
}

/*
 * DROP alone fails if a foreign key refers to the parent.  DETACH fails only
 * if a row still refers to this partition, and takes no action on that row.
 */
static void
drop_partition(const Parent *parent, Oid partition)
{
	char *name = muid_qualified_name(partition);

	muid_run_command(psprintf("ALTER TABLE %s DETACH PARTITION %s",
							  parent->qualified_name, name));
	muid_run_command(psprintf("DROP %sTABLE %s",
							  get_rel_relkind(partition) == RELKIND_FOREIGN_TABLE
								  ? "FOREIGN "
								  : "",
							  name));
}

static void
maintain(ReturnSetInfo *rsinfo, const Parent *parent, const Schedule *schedule)
{
	List *ranges = plan_ranges(parent, schedule);
	Tuplestorestate *rows = muid_take_rows(parent, ranges);
	ListCell *cell;

	foreach(cell, ranges)
	{
		Range *range = lfirst(cell);

		range->partition = muid_create_partition(parent, range, &schedule->step);
	}
	if (rows != NULL)
		muid_put_rows(parent, ranges, rows);
	foreach(cell, ranges)
	{
		const Range *range = lfirst(cell);

		report(rsinfo, range->partition, "created");
		if (range->has_moved_rows)
			report(rsinfo, range->partition, "filled");
	}

	foreach(cell, list_concat_copy(parent->ranges, ranges))
	{
		const Range *range = lfirst(cell);

		if (has_expired(range, schedule))
		{
			report(rsinfo, range->partition, "dropped");
			drop_partition(parent, range->partition);
		}
	}
}

Datum
muid_maintain_partitions(PG_FUNCTION_ARGS)
{
	Oid relid = PG_GETARG_OID(0);
	int nest_level;
	Schedule schedule;
	Parent parent;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2) || PG_ARGISNULL(4))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("only \"keep\" may be null")));
	muid_check_owner(relid);

	nest_level = NewGUCNestLevel();
	set_config_option("timezone", text_to_cstring(PG_GETARG_TEXT_PP(4)),
					  PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
					  false);
	schedule = read_schedule(fcinfo);
	InitMaterializedSRF(fcinfo, 0);

	/* Locks are as in muid_add_partitions(). */
	parent = muid_read_parent(relid, fcinfo->flinfo->fn_oid);
	if (plan_ranges(&parent, &schedule) != NIL ||
		(parent.ranges != NIL && has_expired(linitial(parent.ranges), &schedule)))
	{
		PreventCommandIfReadOnly("muid_maintain_partitions()");
		LockRelationOid(relid, AccessExclusiveLock);
		parent = muid_read_parent(relid, fcinfo->flinfo->fn_oid);
		SPI_connect();
		maintain((ReturnSetInfo *) fcinfo->resultinfo, &parent, &schedule);
		SPI_finish();
	}
	AtEOXact_GUC(true, nest_level);
	return (Datum) 0;
}
