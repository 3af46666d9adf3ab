/*
 * due.c
 *	  Creating the partitions that a schedule calls for.
 *
 * PostgreSQL refuses a partition whose rows are in the default one.  If those
 * cannot be moved, their range is left out, and the others are still created.
 */
#include "postgres.h"

#include "storage/lmgr.h"

#include "pg/partition/partition.h"

/* Each costs a query, in every call for as long as its rows cannot be moved. */
#define MAX_RANGES_IN_GAPS 100

typedef struct Creation
{
	const Upkeep *upkeep;
	List *ranges;
} Creation;

typedef struct Filling
{
	const Parent *parent;
	const Range *range;
	const Interval *step;
	Oid partition;
} Filling;

/* The ranges with rows that earlier calls have left out. */
static List *
ranges_in_gaps(const Parent *parent, const Schedule *schedule)
{
	List *ranges = NIL;
	ListCell *cell;

	foreach(cell, muid_past_gaps(parent, schedule))
	{
		Range *gap = lfirst(cell);
		Muid id;

		while (list_length(ranges) < MAX_RANGES_IN_GAPS &&
			   muid_find_default_row(parent, gap, &id))
		{
			Range *range = muid_step_in_gap(gap, schedule, &id);

			range->has_rows = true;
			ranges = lappend(ranges, range);
			gap->since = range->until;
		}
	}
	return ranges;
}

/* The ranges that should get a partition, in order.  The caller has locked the parent. */
static List *
plan_ranges(const Parent *parent, const Schedule *schedule)
{
	List *ranges = muid_due_ranges(parent, schedule);
	const char *obstacle;
	ListCell *cell;

	if (!OidIsValid(parent->default_partition))
		return ranges;
	muid_mark_default_rows(parent, ranges);
	ranges = list_concat(ranges_in_gaps(parent, schedule), ranges);

	obstacle = muid_obstacle_to_moving(parent);
	foreach(cell, ranges)
	{
		Range *range = lfirst(cell);

		if (range->has_rows)
			range->obstacle = obstacle;
	}
	return ranges;
}

static bool
is_pending(const Range *range)
{
	return !OidIsValid(range->partition) && range->obstacle == NULL;
}

static int
count_pending(List *ranges)
{
	int count = 0;
	ListCell *cell;

	foreach(cell, ranges)
	{
		if (is_pending(lfirst(cell)))
			count++;
	}
	return count;
}

static void
preview(void *argument)
{
	Creation *creation = argument;
	const Upkeep *upkeep = creation->upkeep;
	Parent parent;

	muid_wait_briefly();
	LockRelationOid(upkeep->relid, AccessShareLock);
	parent = muid_read_parent(upkeep->relid, upkeep->function);
	creation->ranges = plan_ranges(&parent, &upkeep->schedule);
}

/*
 * The ranges as they look without locking the writers out, which rows that
 * have to stay must not make every call do.  The look at those rows gives its
 * lock back, or two calls would wait for each other.
 */
static List *
preview_ranges(const Upkeep *upkeep, const Parent *parent)
{
	Creation creation = {.upkeep = upkeep};
	List *due = muid_due_ranges(parent, &upkeep->schedule);
	ErrorData *error;

	if (!OidIsValid(parent->default_partition))
		return due;
	if (due == NIL && muid_past_gaps(parent, &upkeep->schedule) == NIL)
		return NIL;

	error = muid_try(preview, &creation, MUID_ROLL_BACK);
	if (error == NULL)
		return creation.ranges;
	if (!muid_is_lock_failure(error))
		ReThrowError(error);
	return due;
}

static void
create_and_fill(void *argument)
{
	Filling *filling = argument;
	Tuplestorestate *rows = muid_take_rows(filling->parent, filling->range);

	filling->partition =
		muid_create_partition(filling->parent, filling->range, filling->step);
	muid_put_rows(filling->parent, filling->partition, rows);
}

static void
create_range(const Parent *parent, Range *range, const Interval *step)
{
	Filling filling = {.parent = parent, .range = range, .step = step};
	ErrorData *error;

	if (!range->has_rows)
	{
		range->partition = muid_create_partition(parent, range, step);
		return;
	}

	error = muid_try(create_and_fill, &filling, MUID_KEEP);
	if (error == NULL)
		range->partition = filling.partition;
	else if (muid_is_lock_failure(error))
		ReThrowError(error);
	else
		range->obstacle = psprintf("Moving them failed: %s.", error->message);
}

static List *
put_past_last(List *ranges, TimestampTz now)
{
	List *past = NIL;
	List *others = NIL;
	ListCell *cell;

	foreach(cell, ranges)
	{
		Range *range = lfirst(cell);

		if (range->until.time <= now)
			past = lappend(past, range);
		else
			others = lappend(others, range);
	}
	return list_concat(others, past);
}

/*
 * Beside a default partition all writers wait for us, and no insert fails for
 * want of a partition.  So there we stop for them, and begin with the present.
 */
static void
create_pending(void *argument)
{
	Creation *creation = argument;
	const Upkeep *upkeep = creation->upkeep;
	Parent parent =
		muid_read_parent_for_creating(upkeep->relid, upkeep->function);
	List *ranges = plan_ranges(&parent, &upkeep->schedule);
	bool may_stop = OidIsValid(parent.default_partition);
	bool has_created = false;
	ListCell *cell;

	foreach(cell, put_past_last(ranges, upkeep->schedule.now))
	{
		Range *range = lfirst(cell);

		if (!is_pending(range))
			continue;
		if (may_stop && has_created && muid_must_yield())
			break;
		create_range(&parent, range, &upkeep->schedule.step);
		has_created = has_created || OidIsValid(range->partition);
	}
	creation->ranges = ranges;
}

static void
report_ranges(Upkeep *upkeep, const Parent *parent, List *ranges)
{
	const Range *left_out = NULL;
	ListCell *cell;

	foreach(cell, ranges)
	{
		const Range *range = lfirst(cell);

		if (OidIsValid(range->partition))
		{
			char *name = muid_visible_name(range->partition);

			muid_report(upkeep, name, "created");
			if (range->has_rows)
				muid_report(upkeep, name, "filled");
		}
		else if (range->obstacle != NULL && left_out == NULL)
			left_out = range;
	}

	if (left_out != NULL)
		ereport(WARNING,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("cannot move rows out of the default partition of \"%s\"",
						parent->name),
				 errdetail("%s The first range that is left out is %s.",
						   left_out->obstacle, muid_describe_range(left_out)),
				 errhint(
					 "The rows stay there. Their ranges get partitions once the cause or the rows are gone.")));
}

/* Returns false if some are left for the next call. */
bool
muid_create_due(Upkeep *upkeep, const Parent *parent)
{
	Creation creation = {.upkeep = upkeep,
						 .ranges = preview_ranges(upkeep, parent)};
	int pending;

	if (count_pending(creation.ranges) > 0 &&
		!muid_make_change(upkeep, muid_locks_for_creating(parent), "create",
						  create_pending, &creation))
		return false;

	report_ranges(upkeep, parent, creation.ranges);
	pending = count_pending(creation.ranges);
	if (pending > 0)
		muid_warn_of_rest(upkeep, "create", pending, REST_FOR_WAITERS);
	return pending == 0;
}
