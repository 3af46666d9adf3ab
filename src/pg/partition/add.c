/*
 * add.c
 *	  Creating the partitions of a period.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/tuplestore.h"

#include "pg/partition/partition.h"

PG_FUNCTION_INFO_V1(muid_add_partitions);

typedef struct Addition
{
	Oid relid;
	Oid function;
	const Interval *step;
	List *planned;
	List *created; /* the new partitions' OIDs */
} Addition;

/*
 * The whole steps that cover the period.  Each bound is reckoned from "since",
 * not from the one before, or a short month would pull all later ones forward.
 */
static List *
plan_ranges(TimestampTz since, TimestampTz until, Interval *step)
{
	Bound bound = muid_bound_at(since);
	List *ranges = NIL;

	if (muid_bound_at(until).time < since)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("\"until\" must not be before \"since\"")));

	while (bound.time < until)
	{
		Datum offset =
			DirectFunctionCall2(interval_mul, IntervalPGetDatum(step),
								Float8GetDatum(list_length(ranges) + 1));
		TimestampTz next = DatumGetTimestampTz(
			DirectFunctionCall2(timestamptz_pl_interval,
								TimestampTzGetDatum(since), offset));

		if (next <= bound.time)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("step does not advance the time from \"%s\"",
								   timestamptz_to_str(bound.time))));
		ranges = muid_append_range(ranges, bound, muid_bound_at(next));
		bound = ((Range *) llast(ranges))->until;
	}
	return ranges;
}

/* The planned ranges that have no partition yet.  Both lists are in order. */
static List *
missing_ranges(const Parent *parent, List *planned)
{
	ListCell *next = list_head(parent->ranges);
	List *missing = NIL;
	ListCell *cell;

	foreach(cell, planned)
	{
		Range *range = lfirst(cell);
		const Range *old = NULL;

		for (; next != NULL; next = lnext(parent->ranges, next))
		{
			old = lfirst(next);
			if (muid_compare(&old->until.id, &range->since.id) > 0)
				break;
		}

		if (next == NULL || muid_compare(&old->since.id, &range->until.id) >= 0)
			missing = lappend(missing, range);
		else if (!muid_equal(&old->since.id, &range->since.id) ||
				 !muid_equal(&old->until.id, &range->until.id))
			ereport(ERROR,
					(errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
					 errmsg("range %s would overlap partition \"%s\"",
							muid_describe_range(range), old->name),
					 errdetail("That partition covers %s.",
							   muid_describe_range(old)),
					 errhint(
						 "Start at one of its bounds, with the step and time zone that made it.")));
	}
	return missing;
}

/* ATTACH PARTITION passes over a foreign table, whose rows would then be hidden. */
static void
check_no_default_rows(const Parent *parent, List *ranges)
{
	ListCell *cell;

	if (!OidIsValid(parent->default_partition) ||
		get_rel_relkind(parent->default_partition) == RELKIND_RELATION)
		return;
	muid_mark_default_rows(parent, ranges);
	foreach(cell, ranges)
	{
		const Range *range = lfirst(cell);

		if (range->has_rows)
			ereport(ERROR,
					(errcode(ERRCODE_CHECK_VIOLATION),
					 errmsg("the default partition of \"%s\" has rows in range %s",
							parent->name, muid_describe_range(range))));
	}
}

static void
create_missing(void *argument)
{
	Addition *addition = argument;
	Parent parent =
		muid_read_parent_for_creating(addition->relid, addition->function);
	List *missing = missing_ranges(&parent, addition->planned);
	ListCell *cell;

	check_no_default_rows(&parent, missing);
	addition->created = NIL;
	foreach(cell, missing)
	{
		Oid partition =
			muid_create_partition(&parent, lfirst(cell), addition->step);

		addition->created = lappend_oid(addition->created, partition);
	}
}

Datum
muid_add_partitions(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;
	Interval *step = PG_GETARG_INTERVAL_P(3);
	Addition addition = {.relid = PG_GETARG_OID(0),
						 .function = fcinfo->flinfo->fn_oid,
						 .step = step};
	Parent parent;
	ListCell *cell;

	addition.planned =
		plan_ranges(PG_GETARG_TIMESTAMPTZ(1), PG_GETARG_TIMESTAMPTZ(2), step);
	muid_check_owner(addition.relid);

	/* A run that has nothing to create takes no lock. */
	parent = muid_read_parent(addition.relid, addition.function);
	if (missing_ranges(&parent, addition.planned) != NIL)
	{
		ErrorData *error;

		PreventCommandIfReadOnly("muid_add_partitions()");
		error = muid_run_with_locks(muid_locks_for_creating(&parent),
									muid_is_blocking_writers(), create_missing,
									&addition);
		if (error != NULL)
			ReThrowError(error);
	}

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	foreach(cell, addition.created)
	{
		Datum created = ObjectIdGetDatum(lfirst_oid(cell));
		bool isnull = false;

		tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, &created,
							 &isnull);
	}
	return (Datum) 0;
}
