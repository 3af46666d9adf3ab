/*
 * upkeep.c
 *	  Making the changes of one call of muid_maintain_partitions().
 *
 * A function cannot commit, so its locks last as long as the call.  To keep
 * writers from waiting long, it can only stop, and leave the rest to the next.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "pg/partition/partition.h"

/*
 * In partitions.  The first batch shows how many locks each takes, and the
 * largest is still locked in a few milliseconds.
 */
#define FIRST_BATCH 16
#define LARGEST_BATCH 256

typedef struct Batch
{
	Upkeep *upkeep;
	const Task *task;
	bool only_warn;
	List *partitions; /* OIDs */
	Oid current;
	int handled;
	List *changed; /* names, as the result gives them */
} Batch;

void
muid_report(Upkeep *upkeep, const char *partition, const char *action)
{
	Change *change = palloc(sizeof(Change));

	*change = (Change){partition, action};
	upkeep->changes = lappend(upkeep->changes, change);
}

void
muid_warn_of_rest(const Upkeep *upkeep, const char *verb, int count,
				  RestReason reason)
{
	ereport(WARNING,
			(errcode(ERRCODE_LOCK_NOT_AVAILABLE),
			 errmsg("stopped with %d of the partitions of \"%s\" still to %s",
					count, get_rel_name(upkeep->relid), verb),
			 reason == REST_FOR_WAITERS
				 ? errdetail("Other sessions were waiting for its locks.")
				 : errdetail("More would have filled the server's lock table."),
			 errhint("The next call will go on.")));
}

/*
 * Returns whether the locks were to be had.  Raising an error would undo what
 * made the change a hurried one, so that only warns.
 */
bool
muid_make_change(const Upkeep *upkeep, List *locks, const char *verb,
				 MuidAction action, void *argument)
{
	bool hurried = upkeep->changes != NIL || muid_is_blocking_writers();
	ErrorData *error;

	PreventCommandIfReadOnly("muid_maintain_partitions()");
	error = muid_run_with_locks(locks, hurried, action, argument);
	if (error == NULL)
		return true;
	if (!hurried)
		ReThrowError(error);
	ereport(WARNING,
			(errcode(ERRCODE_LOCK_NOT_AVAILABLE),
			 errmsg("could not get the locks to %s partitions of \"%s\"", verb,
					get_rel_name(upkeep->relid)),
			 errdetail(
				 "Waiting would have held up what this transaction has already changed."),
			 errhint("The next call will try again.")));
	return false;
}

static void
perform_on_current(void *argument)
{
	const Batch *batch = argument;

	batch->task->perform(batch->upkeep->relid, batch->current);
}

static void
change_current(Batch *batch)
{
	char *name = muid_visible_name(batch->current);
	ErrorData *error = NULL;

	if (batch->only_warn)
		error = muid_try(perform_on_current, batch, MUID_KEEP);
	else
		perform_on_current(batch);

	if (error == NULL)
		batch->changed = lappend(batch->changed, name);
	else if (muid_is_lock_failure(error))
		ReThrowError(error);
	else
		ereport(WARNING, (errcode(error->sqlerrcode),
						  errmsg("could not %s partition %s: %s",
								 batch->task->verb, name, error->message),
						  error->detail != NULL
							  ? errdetail_internal("%s", error->detail)
							  : 0));
}

/* It handles at least one, so that every call gets further. */
static void
run_batch(void *argument)
{
	Batch *batch = argument;
	ListCell *cell;

	batch->handled = 0;
	batch->changed = NIL;
	foreach(cell, batch->partitions)
	{
		if (batch->handled > 0 && muid_must_yield())
			break;
		batch->current = lfirst_oid(cell);
		if (batch->task->is_needed(batch->upkeep, batch->current))
			change_current(batch);
		batch->handled++;
	}
}

/*
 * Performs a task on these partitions, or on as many as one transaction should.
 * An error would undo what the call has done before, and then only warns.
 *
 * Returns false if some are left for the next call.
 */
bool
muid_work_through(Upkeep *upkeep, const Parent *parent, const Task *task,
				  List *partitions)
{
	Batch batch = {.upkeep = upkeep,
				   .task = task,
				   .only_warn = upkeep->changes != NIL};
	int total = list_length(partitions);
	int handled = 0;
	int size = FIRST_BATCH;

	while (handled < total)
	{
		ListCell *cell;

		batch.partitions =
			list_truncate(list_copy_tail(partitions, handled), size);
		if (!muid_make_change(upkeep,
							  muid_locks_for_dropping(parent, batch.partitions),
							  task->verb, run_batch, &batch))
			return false;
		foreach(cell, batch.changed)
			muid_report(upkeep, lfirst(cell), task->action);
		handled += batch.handled;
		if (handled == total)
			break;

		if (muid_must_yield())
		{
			muid_warn_of_rest(upkeep, task->verb, total - handled,
							  REST_FOR_WAITERS);
			return false;
		}
		size = muid_room_in_lock_table(handled);
		if (size <= 0)
		{
			muid_warn_of_rest(upkeep, task->verb, total - handled,
							  REST_FOR_LOCK_TABLE);
			return false;
		}
		size = Min(size, LARGEST_BATCH);
	}
	return true;
}
