/*
 * add.c
 *	  Creating the partitions of a period.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "executor/spi.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"
#include "utils/tuplestore.h"

#include "pg/compat.h"
#include "pg/partition/partition.h"

PG_FUNCTION_INFO_V1(muid_add_partitions);

#define MAX_PARTITIONS 10000

static Bound
bound_at(TimestampTz time)
{
	Bound bound = {.time = time};

	muid_pack((MuidFields){muid_time_to_ns(time), 0}, &bound.id);
	return bound;
}

/*
 * The whole steps that cover the period.  Each bound is reckoned from "since",
 * not from the one before, or a short month would pull all later ones forward.
 */
static List *
plan_ranges(TimestampTz since, TimestampTz until, Interval *step)
{
	Bound bound = bound_at(since);
	List *ranges = NIL;

	if (bound_at(until).time < since)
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
		Range *range = palloc0(sizeof(Range));

		if (next <= bound.time)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("step does not advance the time from \"%s\"",
								   timestamptz_to_str(bound.time))));
		if (list_length(ranges) == MAX_PARTITIONS)
			ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
							errmsg("cannot add more than %d partitions at once",
								   MAX_PARTITIONS),
							errhint("Use a longer step or a shorter period.")));
		range->since = bound;
		range->until = bound = bound_at(next);
		ranges = lappend(ranges, range);
	}
	return ranges;
}

static char *
describe_range(const Range *range)
{
	/* timestamptz_to_str has a single buffer. */
	char *since = pstrdup(timestamptz_to_str(range->since.time));

	return psprintf("[%s, %s)", since, timestamptz_to_str(range->until.time));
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
							describe_range(range), old->name),
					 errdetail("That partition covers %s.", describe_range(old)),
					 errhint(
						 "Start at one of its bounds, with the step and time zone that made it.")));
	}
	return missing;
}

/* The local time, down to the finest unit that it or the step uses. */
static char *
time_label(TimestampTz time, const Interval *step)
{
	struct pg_tm tm;
	fsec_t fsec;
	int tz;
	bool fraction, seconds, minutes;
	StringInfoData label;

	if (timestamp2tm(time, &tz, &tm, &fsec, NULL, NULL) != 0)
		elog(ERROR, "timestamp out of range");
	fraction = fsec != 0 || step->time % USECS_PER_SEC != 0;
	seconds = fraction || tm.tm_sec != 0 || step->time % USECS_PER_MINUTE != 0;
	minutes = seconds || tm.tm_hour != 0 || tm.tm_min != 0 || step->time != 0;

	initStringInfo(&label);
	appendStringInfo(&label, "%04d_%02d", tm.tm_year, tm.tm_mon);
	if (minutes || tm.tm_mday != 1 || step->day != 0)
		appendStringInfo(&label, "_%02d", tm.tm_mday);
	if (minutes)
		appendStringInfo(&label, "_%02d%02d", tm.tm_hour, tm.tm_min);
	if (seconds)
		appendStringInfo(&label, "%02d", tm.tm_sec);
	if (fraction)
		appendStringInfo(&label, "_%06d", fsec);
	return label.data;
}

/*
 * A name can be taken by a detached partition, by that of a parent whose long
 * name begins alike, or by the hour that repeats when summer time ends.
 * ChooseRelationName would then append a digit, and so garble the date.
 */
static char *
choose_name(const Parent *parent, const char *label)
{
	char *name = makeObjectName(parent->name, NULL, label);

	for (int pass = 2;
		 OidIsValid(get_relname_relid(name, parent->namespace)) ||
		 SearchSysCacheExists2(TYPENAMENSP, CStringGetDatum(name),
							   ObjectIdGetDatum(parent->namespace));
		 pass++)
		name =
			makeObjectName(parent->name, NULL, psprintf("%s_v%d", label, pass));
	return name;
}

static Oid
create_partition(const Parent *parent, const Range *range, const Interval *step)
{
	char *name = choose_name(parent, time_label(range->since.time, step));
	char *command =
		psprintf("CREATE TABLE %s PARTITION OF %s FOR VALUES FROM ('%s') TO ('%s')",
				 quote_qualified_identifier(get_namespace_name(parent->namespace),
											name),
				 parent->qualified_name, muid_to_cstring(&range->since.id),
				 muid_to_cstring(&range->until.id));

	if (SPI_execute(command, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not execute \"%s\"", command);
	return get_relname_relid(name, parent->namespace);
}

Datum
muid_add_partitions(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;
	Oid relid = PG_GETARG_OID(0);
	Interval *step = PG_GETARG_INTERVAL_P(3);
	List *ranges =
		plan_ranges(PG_GETARG_TIMESTAMPTZ(1), PG_GETARG_TIMESTAMPTZ(2), step);
	Parent parent;
	ListCell *cell;

	/* Check before locking, so that a stranger cannot hold up maintenance. */
	if (!muid_owns_relation(relid))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, get_rel_name(relid));

	/*
	 * A run that has nothing to create takes no lock.  Any other goes straight
	 * to the one that CREATE TABLE needs: holding a weaker one while waiting
	 * for that would deadlock with a reader of the table who calls us.  A
	 * second run waits here, and then sees the partitions of the first.
	 */
	parent = muid_read_parent(relid, fcinfo->flinfo->fn_oid);
	if (missing_ranges(&parent, ranges) != NIL)
	{
		LockRelationOid(relid, AccessExclusiveLock);
		parent = muid_read_parent(relid, fcinfo->flinfo->fn_oid);
	}
	ranges = missing_ranges(&parent, ranges);

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	SPI_connect();
	foreach(cell, ranges)
	{
		Datum created =
			ObjectIdGetDatum(create_partition(&parent, lfirst(cell), step));
		bool isnull = false;

		tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, &created,
							 &isnull);
	}
	SPI_finish();
	return (Datum) 0;
}
