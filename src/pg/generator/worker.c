/*
 * worker.c
 *	  The background workers of the automatic catch-up.
 *
 * A launcher starts one worker for each database in turn, which raises the
 * generator in shared memory.  The next id then brings the mark file along.
 * The launcher stays when it is done, because the postmaster forgets a worker
 * that exits, and would not start it again after a crash.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_database.h"
#include "catalog/pg_extension.h"
#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "storage/ipc.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "pg/generator/catchup.h"
#include "pg/generator/markfile.h"
#include "pg/generator/probe.h"
#include "pg/generator/shared.h"
#include "pg/generator/worker.h"
#include "pg/muid.h"

/* The holder of a lock may be waiting for us, in gen_muid(). */
#define LOCK_WAIT_SECONDS 5

PGDLLEXPORT void muid_launcher_main(Datum argument);
PGDLLEXPORT void muid_worker_main(Datum argument);

static void
describe_worker(BackgroundWorker *worker, const char *name, const char *function)
{
	memset(worker, 0, sizeof(BackgroundWorker));
	worker->bgw_flags =
		BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION;
	worker->bgw_start_time = BgWorkerStart_ConsistentState;
	strlcpy(worker->bgw_library_name, "muid", sizeof(worker->bgw_library_name));
	strlcpy(worker->bgw_function_name, function, BGW_MAXLEN);
	strlcpy(worker->bgw_name, name, BGW_MAXLEN);
	strlcpy(worker->bgw_type, name, BGW_MAXLEN);
}

void
muid_register_launcher(void)
{
	BackgroundWorker worker;

	describe_worker(&worker, "muid catch-up launcher", "muid_launcher_main");
	worker.bgw_restart_time = 1;
	RegisterBackgroundWorker(&worker);
}

/* A standby refuses serializable transactions, which may be the default. */
static void
connect_to(Oid database)
{
	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();
	SetConfigOption("default_transaction_isolation", "read committed",
					PGC_SUSET, PGC_S_OVERRIDE);
	BackgroundWorkerInitializeConnectionByOid(database, InvalidOid,
											  BGWORKER_BYPASS_ALLOWCONN);
}

/* InvalidOid if this database lacks the extension. */
static Oid
find_type(void)
{
	Relation catalog = table_open(ExtensionRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	Oid type = InvalidOid;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber,
				F_NAMEEQ, CStringGetDatum("muid"));
	scan =
		systable_beginscan(catalog, ExtensionNameIndexId, true, NULL, 1, &key);
	if (HeapTupleIsValid(tuple = systable_getnext(scan)))
		type =
			muid_type_in(((Form_pg_extension) GETSTRUCT(tuple))->extnamespace);
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return type;
}

static void
catch_up_with(Oid type, const char *database)
{
	TimestampTz latest;
	MuidProbe probe;

	muid_follow_resets(muid_shared());
	latest = muid_ns_to_time(muid_get_latest(muid_shared()).timestamp);
	muid_begin_probe(&probe, type, GetCurrentTimestamp() + muid_max_lead, false);
	muid_probe_database(&probe);
	for (int tries = 0;; tries++)
	{
		if (probe.found)
			muid_raise_latest(muid_shared(), muid_unpack(&probe.highest));
		if (probe.locked == NIL || tries == LOCK_WAIT_SECONDS * 10)
			break;
		muid_nap(100);
		muid_probe_locked(&probe);
	}
	if (probe.found)
		muid_warn_if_ahead(&probe, latest);
	if (probe.locked != NIL)
	{
		const char *index = get_rel_name(linitial_oid(probe.locked));

		ereport(LOG,
				(errmsg_plural("muid catch-up skipped %d index in database \"%s\" that stayed locked for %d seconds",
							   "muid catch-up skipped %d indexes in database \"%s\" that stayed locked for %d seconds",
							   list_length(probe.locked),
							   list_length(probe.locked), database,
							   LOCK_WAIT_SECONDS),
				 index != NULL ? errdetail("The first is \"%s\".", index) : 0,
				 errhint("Call muid_generator_catch_up() there.")));
	}
}

void
muid_worker_main(Datum argument)
{
	Oid type;

	connect_to(DatumGetObjectId(argument));
	StartTransactionCommand();
	PushActiveSnapshot(GetTransactionSnapshot());
	if (OidIsValid(type = find_type()))
		catch_up_with(type, MyBgworkerEntry->bgw_extra);
	PopActiveSnapshot();
	CommitTransactionCommand();

	SpinLockAcquire(&muid_catch_up->mutex);
	muid_catch_up->database_done = true;
	SpinLockRelease(&muid_catch_up->mutex);
}

/* Copies of their rows, in the caller's memory context. */
static List *
list_databases(void)
{
	MemoryContext result_context = CurrentMemoryContext;
	List *databases = NIL;
	Relation catalog;
	SysScanDesc scan;
	HeapTuple tuple;

	StartTransactionCommand();
	MemoryContextSwitchTo(result_context);
	catalog = table_open(DatabaseRelationId, AccessShareLock);
	scan = systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_database form = (Form_pg_database) GETSTRUCT(tuple);

		/* Not template0 and its like, nor a database that is half dropped. */
		if ((form->datallowconn || !form->datistemplate) &&
			form->datconnlimit >= -1)
			databases = lappend(databases, heap_copytuple(tuple));
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	CommitTransactionCommand();
	MemoryContextSwitchTo(result_context);
	return databases;
}

static void
visit(Form_pg_database database)
{
	BackgroundWorker worker;
	BackgroundWorkerHandle *handle;
	bool done;

	describe_worker(&worker, "muid catch-up worker", "muid_worker_main");
	worker.bgw_restart_time = BGW_NEVER_RESTART;
	worker.bgw_main_arg = ObjectIdGetDatum(database->oid);
	worker.bgw_notify_pid = MyProcPid;
	strlcpy(worker.bgw_extra, NameStr(database->datname), BGW_EXTRALEN);

	SpinLockAcquire(&muid_catch_up->mutex);
	muid_catch_up->database = database->datname;
	muid_catch_up->database_done = false;
	SpinLockRelease(&muid_catch_up->mutex);

	for (int tries = 0; !RegisterDynamicBackgroundWorker(&worker, &handle);
		 tries++)
	{
		if (tries == 10)
			ereport(LOG,
					(errmsg("muid catch-up is waiting for a free background worker"),
					 errhint(
						 "You might need to increase \"max_worker_processes\".")));
		muid_nap(100);
	}
	if (WaitForBackgroundWorkerShutdown(handle) == BGWH_POSTMASTER_DIED)
		proc_exit(1);
	pfree(handle);

	SpinLockAcquire(&muid_catch_up->mutex);
	done = muid_catch_up->database_done;
	SpinLockRelease(&muid_catch_up->mutex);
	if (!done)
		ereport(LOG,
				(errmsg("muid catch-up failed in database \"%s\"",
						NameStr(database->datname)),
				 errhint(
					 "The cause is logged above.  Call muid_generator_catch_up() there.")));
}

static void
run_round(MuidRound *round)
{
	List *databases = list_databases();
	ListCell *cell;

	foreach(cell, databases)
		visit((Form_pg_database) GETSTRUCT((HeapTuple) lfirst(cell)));
	list_free_deep(databases);

	ereport(LOG, (errmsg("muid catch-up has finished")));
	SpinLockAcquire(&muid_catch_up->mutex);
	round->finished = true;
	SpinLockRelease(&muid_catch_up->mutex);
}

void
muid_launcher_main(Datum argument pg_attribute_unused())
{
	connect_to(InvalidOid);
	MemoryContextSwitchTo(TopMemoryContext);
	for (;;)
	{
		bool in_recovery = RecoveryInProgress();
		MuidRound *round = &muid_catch_up->rounds[in_recovery];

		/* Only we set this, so it needs no lock. */
		if (!round->finished)
			run_round(round);
		else
			muid_nap(in_recovery ? 100 : 3600 * 1000L);
	}
}
