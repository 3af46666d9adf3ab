/*
 * resets.c
 *	  The count of the generator's resets, which standbys share with their primary.
 *
 * A standby has the mark file that it was cloned with.  If the primary was
 * ahead of the clock then, the standby must keep that lead to keep the order,
 * unless the primary has been reset since.  To tell which, the cluster counts
 * its resets, and the mark says how many of them it has followed.
 *
 * The count must reach a standby that has not loaded muid, and be readable
 * there from any database.  That takes a shared catalog, and the one in which
 * an extension may keep a row of its own is pg_replication_origin.  So the
 * count is in the name of an origin.  Nothing is replicated under that name,
 * so it takes up no slot.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_replication_origin.h"
#include "replication/origin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "pg/generator/resets.h"

#define ORIGIN_PREFIX "muid_generator_reset_"

int
muid_count_resets(void)
{
	Relation catalog = table_open(ReplicationOriginRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
	HeapTuple tuple;
	int count = 0;

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		bool isnull;
		char *name = TextDatumGetCString(
			heap_getattr(tuple, Anum_pg_replication_origin_roname,
						 RelationGetDescr(catalog), &isnull));

		if (strncmp(name, ORIGIN_PREFIX, strlen(ORIGIN_PREFIX)) == 0)
			count = (int) strtol(name + strlen(ORIGIN_PREFIX), NULL, 10);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return count;
}

/* Keeps other resets out until the transaction ends.  Readers do not wait. */
void
muid_lock_resets(void)
{
	LockRelationOid(ReplicationOriginRelationId, ExclusiveLock);
}

/* The caller has called muid_lock_resets(). */
void
muid_record_resets(int count)
{
	replorigin_drop_by_name(psprintf(ORIGIN_PREFIX "%d", muid_count_resets()),
							true, false);
	replorigin_create(psprintf(ORIGIN_PREFIX "%d", count));
}
