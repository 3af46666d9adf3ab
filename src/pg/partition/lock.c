/*
 * lock.c
 *	  Taking the locks for a change of partitions, without stopping writers.
 *
 * A request for a lock that conflicts with writers holds them up for as long
 * as it waits.  So we ask for all such locks within a short time, and if that
 * fails we give them all back, let the writers through, and try again.
 *
 * Locks that we get stay until the commit.  A change that comes after one that
 * took such locks, or after a creation that should soon be seen, is therefore
 * "hurried": it waits for nothing long, makes a few attempts, and gives up.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/twophase.h"
#include "access/xact.h"
#include "catalog/pg_constraint.h"
#include "common/pg_prng.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

#include "pg/partition/partition.h"

/*
 * In milliseconds.  A writer can wait for the longest attempt of one change and
 * then for all those of a hurried one, which is 675 and well below a second.
 */
#define SHORTEST_WAIT 25
#define LONGEST_WAIT 400
#define HURRIED_ATTEMPTS 6
#define UNFORESEEN_WAIT 50 /* for each lock that is not in our list */

/* Once we have the locks, how often we look whether someone waits for them. */
#define YIELD_INTERVAL 300

/* The part of the server's lock table that we may fill.  If it is full, others fail. */
#define LOCK_TABLE_SHARE 0.75

/* The pause after an attempt, as a multiple of its wait. */
#define SHORTEST_PAUSE 2
#define LONGEST_PAUSE 6

#define MILLISECONDS_PER_SECOND 1000.0

typedef struct WantedLock
{
	Oid relid;
	LOCKMODE mode;
} WantedLock;

typedef struct Attempt
{
	List *locks;
	bool hurried;
	int number; /* from 1 */
	MuidAction action;
	void *argument;
	WantedLock *awaited; /* the lock that was being waited for, if any */
} Attempt;

/* The last transaction in which a change has locked writers out. */
static FullTransactionId blocking_transaction;

/* When muid_must_yield() looks next. */
static TimestampTz next_look;

static List *
add_lock(List *locks, Oid relid, LOCKMODE mode)
{
	WantedLock *lock = palloc(sizeof(WantedLock));

	*lock = (WantedLock){relid, mode};
	return lappend(locks, lock);
}

static List *
add_locks(List *locks, List *tables, LOCKMODE mode)
{
	ListCell *cell;

	foreach(cell, tables)
		locks = add_lock(locks, lfirst_oid(cell), mode);
	return locks;
}

/*
 * The tables at the other end of these tables' foreign keys, in either direction.
 * Their partitions have constraints of their own, and so are found too.
 */
static List *
linked_tables(List *tables)
{
	Relation catalog = table_open(ConstraintRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
	List *linked = NIL;
	HeapTuple tuple;

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_constraint constraint = (Form_pg_constraint) GETSTRUCT(tuple);

		if (constraint->contype != CONSTRAINT_FOREIGN)
			continue;
		if (list_member_oid(tables, constraint->conrelid))
			linked = lappend_oid(linked, constraint->confrelid);
		if (list_member_oid(tables, constraint->confrelid))
			linked = lappend_oid(linked, constraint->conrelid);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);

	/* A parent is usually older than its partitions, and locked before them. */
	list_sort(linked, list_oid_cmp);
	list_deduplicate_oid(linked);
	return linked;
}

static List *
parent_and_default(const Parent *parent)
{
	if (!OidIsValid(parent->default_partition))
		return list_make1_oid(parent->relid);
	return lcons_oid(parent->relid, muid_descendants(parent->default_partition));
}

/*
 * ATTACH PARTITION leaves the parent open to readers and writers.  But an insert
 * that it has routed to the default partition, and that then waits for us there,
 * would fail on the new bounds.  So with one of those we lock the parent too.
 */
LOCKMODE
muid_lock_mode_for_creating(const Parent *parent)
{
	return OidIsValid(parent->default_partition) ? AccessExclusiveLock
												 : ShareUpdateExclusiveLock;
}

/* Foreign keys get triggers for the new partition. */
List *
muid_locks_for_creating(const Parent *parent)
{
	List *locks = add_locks(NIL, parent_and_default(parent),
							muid_lock_mode_for_creating(parent));

	return add_locks(locks, linked_tables(list_make1_oid(parent->relid)),
					 ShareRowExclusiveLock);
}

/* Foreign keys lose triggers, which takes the strongest lock.  These do for securing too. */
List *
muid_locks_for_dropping(const Parent *parent, List *partitions)
{
	List *dropped = NIL;
	List *tables;
	ListCell *cell;

	foreach(cell, partitions)
		dropped = list_concat(dropped, muid_descendants(lfirst_oid(cell)));
	tables = list_concat(parent_and_default(parent), dropped);
	tables =
		list_concat(tables, linked_tables(lappend_oid(dropped, parent->relid)));
	return add_locks(NIL, tables, AccessExclusiveLock);
}

static bool
blocks_writers(List *locks)
{
	ListCell *cell;

	foreach(cell, locks)
	{
		if (DoLockModesConflict(((WantedLock *) lfirst(cell))->mode,
								RowExclusiveLock))
			return true;
	}
	return false;
}

/* Has an earlier change in this transaction locked writers out? */
bool
muid_is_blocking_writers(void)
{
	return FullTransactionIdIsValid(blocking_transaction) &&
		   FullTransactionIdEquals(blocking_transaction,
								   GetTopFullTransactionIdIfAny());
}

bool
muid_is_lock_failure(const ErrorData *error)
{
	return error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE ||
		   error->sqlerrcode == ERRCODE_T_R_DEADLOCK_DETECTED;
}

/*
 * Waits out other upkeep, DDL and VACUUM, which holds up no reader or writer.
 * Autovacuum yields only to one who waits this long.  We give each lock back at
 * once: a reader who asked for it while we waited for them would be in a deadlock.
 */
static void
wait_for_maintenance(List *locks)
{
	ListCell *cell;

	foreach(cell, locks)
	{
		const WantedLock *lock = lfirst(cell);

		LockRelationOid(lock->relid, ShareUpdateExclusiveLock);
		UnlockRelationOid(lock->relid, ShareUpdateExclusiveLock);
	}
}

static void
set_lock_timeout(long milliseconds)
{
	char value[MAXINT8LEN + 1];

	/* 0 would mean for ever. */
	snprintf(value, sizeof(value), "%ld", Max(milliseconds, 1));
	set_config_option("lock_timeout", value, PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_SAVE, true, 0, false);
}

/* Lasts until the caller leaves its subtransaction or its level of settings. */
void
muid_wait_briefly(void)
{
	set_lock_timeout(UNFORESEEN_WAIT);
}

/*
 * Waits go 25, 50, 25, 100, 25, 50, 25, 200 and so on.  A long one outlasts longer
 * transactions.  But if a writer holds one of the locks and waits for us on
 * another, no wait helps, and only many attempts find a moment without one.
 */
static int
wait_of(const Attempt *attempt)
{
	int wait = SHORTEST_WAIT;

	for (int number = attempt->number; number % 2 == 0 && wait < LONGEST_WAIT;
		 number /= 2)
		wait *= 2;

	/* We must give up before a writer looks for a deadlock, and is its victim. */
	return Min(wait, DeadlockTimeout / 2);
}

static void
take_locks(Attempt *attempt)
{
	TimestampTz deadline =
		TimestampTzPlusMilliseconds(GetCurrentTimestamp(), wait_of(attempt));
	ListCell *cell;

	foreach(cell, attempt->locks)
	{
		attempt->awaited = lfirst(cell);
		set_lock_timeout(
			TimestampDifferenceMilliseconds(GetCurrentTimestamp(), deadline));
		LockRelationOid(attempt->awaited->relid, attempt->awaited->mode);

		/* A timeout that came with the lock would later pass for a cancel. */
		CHECK_FOR_INTERRUPTS();
	}
	attempt->awaited = NULL;
}

static void
run_attempt(void *argument)
{
	Attempt *attempt = argument;
	int nest_level = NewGUCNestLevel();

	if (!attempt->hurried)
		wait_for_maintenance(attempt->locks);
	if (!muid_is_blocking_writers())
		next_look =
			TimestampTzPlusMilliseconds(GetCurrentTimestamp(), YIELD_INTERVAL);
	take_locks(attempt);
	muid_wait_briefly();
	attempt->action(attempt->argument);
	AtEOXact_GUC(true, nest_level);
}

static int64
count_locks(const char *condition)
{
	char *query =
		psprintf("SELECT pg_catalog.count(*) FROM pg_catalog.pg_locks WHERE %s",
				 condition);
	bool isnull;
	int64 count;

	SPI_connect();
	if (SPI_execute(query, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not execute \"%s\"", query);
	count = DatumGetInt64(SPI_getbinval(SPI_tuptable->vals[0],
										SPI_tuptable->tupdesc, 1, &isnull));
	SPI_finish();
	return count;
}

static bool
is_waited_for(void)
{
	return count_locks(
			   "NOT granted AND pg_catalog.pg_backend_pid()"
			   " OPERATOR(pg_catalog.=) ANY (pg_catalog.pg_blocking_pids(pid))") >
		   0;
}

/* For one who has locked writers out: is it time to stop, and let them in? */
bool
muid_must_yield(void)
{
	if (GetCurrentTimestamp() < next_look)
		return false;
	if (is_waited_for())
		return true;
	next_look =
		TimestampTzPlusMilliseconds(GetCurrentTimestamp(), YIELD_INTERVAL);
	return false;
}

/*
 * How many more partitions we can lock, with all that belongs to them.  To be
 * on the safe side, all locks in the table are put down to those handled so far.
 */
int
muid_room_in_lock_table(int handled)
{
	double size =
		(double) max_locks_per_xact * (MaxBackends + max_prepared_xacts);
	double used = (double) count_locks("NOT fastpath");

	return (int) ((size * LOCK_TABLE_SHARE - used) / Max(used / handled, 1));
}

/* Lets the writers through.  Returns whether another attempt is to follow. */
static bool
pause_before_retry(const Attempt *attempt, TimestampTz start)
{
	/* At random, since two calls that wait for each other must come to meet. */
	int64 pause = wait_of(attempt) *
				  (int64) pg_prng_uint64_range(&pg_global_prng_state,
											   SHORTEST_PAUSE, LONGEST_PAUSE);

	if (LockTimeout > 0 &&
		TimestampDifferenceExceeds(start, GetCurrentTimestamp(), LockTimeout))
		return false;
	DirectFunctionCall1(pg_sleep, Float8GetDatum((double) pause /
												 MILLISECONDS_PER_SECOND));

	/*
	 * Our waits are too short for PostgreSQL to find a deadlock.  If someone waits
	 * for what this transaction locked before the call, we could try for ever.
	 */
	return !is_waited_for();
}

/* A writer that holds this lock may have been waiting for one of the others. */
static void
take_awaited_first(Attempt *attempt)
{
	if (attempt->awaited != NULL)
		attempt->locks =
			lcons(attempt->awaited,
				  list_delete_ptr(attempt->locks, attempt->awaited));
	attempt->awaited = NULL;
}

/*
 * Takes the locks and runs the action, which may be undone and run again.  It
 * must read the partitions afresh, since they may have changed while we waited.
 *
 * Returns NULL, or the last error if the locks were not to be had.  Any other
 * error is raised.
 */
ErrorData *
muid_run_with_locks(List *locks, bool hurried, MuidAction action, void *argument)
{
	Attempt attempt = {.locks = locks,
					   .hurried = hurried,
					   .number = 1,
					   .action = action,
					   .argument = argument};
	TimestampTz start = GetCurrentTimestamp();
	ErrorData *error;

	while ((error = muid_try(run_attempt, &attempt, MUID_KEEP)) != NULL)
	{
		if (!muid_is_lock_failure(error))
			ReThrowError(error);
		if (hurried && attempt.number == HURRIED_ATTEMPTS)
			return error;
		if (!hurried && !pause_before_retry(&attempt, start))
			return error;
		FreeErrorData(error);
		take_awaited_first(&attempt);
		attempt.number++;
	}
	if (blocks_writers(attempt.locks))
		blocking_transaction = GetTopFullTransactionId();
	return NULL;
}
