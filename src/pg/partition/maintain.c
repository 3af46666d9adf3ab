/*
 * maintain.c
 *	  The one call that keeps a table's partitions up with the time.
 *
 * It creates first, and then drops.  Without a new partition inserts will
 * fail, whereas an old one only takes space.  So once the call has created
 * one, nothing that goes wrong with a drop is more than a warning.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "pg/partition/partition.h"

PG_FUNCTION_INFO_V1(muid_maintain_partitions);

typedef struct Upkeep
{
	Oid relid;
	Oid function;
	Schedule schedule;
	List *created; /* Ranges */
	List *dropped; /* names, as the result gives them */
} Upkeep;

typedef struct Drop
{
	const Parent *parent;
	Oid partition;
} Drop;

static char *
visible_name(Oid partition)
{
	return DatumGetCString(
		DirectFunctionCall1(regclassout, ObjectIdGetDatum(partition)));
}

static void
create_due(void *argument)
{
	Upkeep *upkeep = argument;
	Parent parent =
		muid_read_parent_for_creating(upkeep->relid, upkeep->function);
	List *ranges = muid_due_ranges(&parent, &upkeep->schedule);
	Tuplestorestate *rows = muid_take_rows(&parent, ranges);
	ListCell *cell;

	foreach(cell, ranges)
	{
		Range *range = lfirst(cell);

		range->partition =
			muid_create_partition(&parent, range, &upkeep->schedule.step);
		range->name = visible_name(range->partition);
	}
	if (rows != NULL)
		muid_put_rows(&parent, ranges, rows);
	upkeep->created = ranges;
}

static void
drop_one(void *argument)
{
	const Drop *drop = argument;

	muid_drop_partition(drop->parent, drop->partition);
}

static void
drop_expired(void *argument)
{
	Upkeep *upkeep = argument;
	Parent parent = muid_read_parent(upkeep->relid, upkeep->function);
	List *dropped = NIL;
	ListCell *cell;

	foreach(cell, muid_expired_ranges(&parent, &upkeep->schedule))
	{
		Drop drop = {&parent, ((Range *) lfirst(cell))->partition};
		char *name = visible_name(drop.partition);
		ErrorData *error = muid_try(drop_one, &drop, MUID_KEEP);

		if (error == NULL)
			dropped = lappend(dropped, name);
		else if (upkeep->created == NIL || muid_is_lock_failure(error))
			ReThrowError(error);
		else
			ereport(WARNING, (errcode(error->sqlerrcode),
							  errmsg("could not drop partition %s: %s", name,
									 error->message),
							  error->detail != NULL
								  ? errdetail_internal("%s", error->detail)
								  : 0));
	}
	upkeep->dropped = dropped;
}

/* Raising an error would undo what made the change a hurried one. */
static void
make_change(Upkeep *upkeep, const Parent *parent, List *locks,
			MuidAction action, const char *verb)
{
	bool hurried = upkeep->created != NIL || muid_is_blocking_writers();
	ErrorData *error;

	PreventCommandIfReadOnly("muid_maintain_partitions()");
	error = muid_run_with_locks(locks, hurried, action, upkeep);
	if (error == NULL)
		return;
	if (!hurried)
		ReThrowError(error);
	ereport(WARNING,
			(errcode(ERRCODE_LOCK_NOT_AVAILABLE),
			 errmsg("could not get the locks to %s partitions of \"%s\"", verb,
					parent->name),
			 errdetail(
				 "Waiting would have held up what this transaction has already changed."),
			 errhint("The next call will try again.")));
}

/* With nothing to do, this takes no lock. */
static void
maintain(Upkeep *upkeep)
{
	Parent parent = muid_read_parent(upkeep->relid, upkeep->function);
	List *expired;

	if (muid_due_ranges(&parent, &upkeep->schedule) != NIL)
	{
		make_change(upkeep, &parent, muid_locks_for_creating(&parent),
					create_due, "create");
		parent = muid_read_parent(upkeep->relid, upkeep->function);

		/* The last partition is where the next call will start from. */
		if (muid_due_ranges(&parent, &upkeep->schedule) != NIL)
			return;
	}

	expired = muid_expired_ranges(&parent, &upkeep->schedule);
	if (expired != NIL)
		make_change(upkeep, &parent, muid_locks_for_dropping(&parent, expired),
					drop_expired, "drop");
}

static void
report(ReturnSetInfo *rsinfo, const char *partition, const char *action)
{
	Datum values[] = {CStringGetTextDatum(partition),
					  CStringGetTextDatum(action)};

	tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, values,
						 (bool[]){false, false});
}

Datum
muid_maintain_partitions(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;
	Upkeep upkeep = {.relid = PG_GETARG_OID(0),
					 .function = fcinfo->flinfo->fn_oid};
	int nest_level;
	ListCell *cell;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2) || PG_ARGISNULL(4))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("only \"keep\" may be null")));
	muid_check_owner(upkeep.relid);

	nest_level = NewGUCNestLevel();
	set_config_option("timezone", text_to_cstring(PG_GETARG_TEXT_PP(4)),
					  PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
					  false);
	upkeep.schedule = muid_read_schedule(fcinfo);
	maintain(&upkeep);
	AtEOXact_GUC(true, nest_level);

	InitMaterializedSRF(fcinfo, 0);
	foreach(cell, upkeep.created)
	{
		const Range *range = lfirst(cell);

		report(rsinfo, range->name, "created");
		if (range->has_moved_rows)
			report(rsinfo, range->name, "filled");
	}
	foreach(cell, upkeep.dropped)
		report(rsinfo, lfirst(cell), "dropped");
	return (Datum) 0;
}
