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
#include "utils/inval.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "pg/generator/resets.h"

/* Rises when an origin may have changed.  0 until we watch for that. */
static uint64 generation = 0;

/* Someone may have made a second such origin by hand.  The highest counts. */
int
muid_count_resets(void)
{
	Relation catalog = table_open(ReplicationOriginRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
	size_t prefix_length = strlen(MUID_RESETS_ORIGIN);
	HeapTuple tuple;
	int count = 0;

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		bool isnull;
		char *name = TextDatumGetCString(
			heap_getattr(tuple, Anum_pg_replication_origin_roname,
						 RelationGetDescr(catalog), &isnull));

		if (strncmp(name, MUID_RESETS_ORIGIN, prefix_length) == 0)
		{
			int number = (int) strtol(name + prefix_length, NULL, 10);

			count = Max(count, number);
		}
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return count;
}

static void
advance_generation(Datum argument pg_attribute_unused(),
				   MuidCacheId cache pg_attribute_unused(),
				   uint32 hash pg_attribute_unused())
{
	generation++;
}

/*
 * A number that is never 0, and stays the same only while the count does.  It
 * is cheap enough to ask for each id.
 */
uint64
muid_resets_generation(void)
{
	if (generation == 0)
	{
		CacheRegisterSyscacheCallback(REPLORIGNAME, advance_generation,
									  (Datum) 0);
		generation++;
	}

	/* An open transaction would otherwise hear of a reset only at its next lock. */
	AcceptInvalidationMessages();
	return generation;
}

/* Keeps other resets out until the transaction ends.  Readers do not wait. */
void
muid_lock_resets(void)
{
	LockRelationOid(ReplicationOriginRelationId, ExclusiveLock);
}

/* The caller has called muid_lock_resets(), and then counted. */
void
muid_record_resets(int old_count, int new_count)
{
	replorigin_drop_by_name(psprintf(MUID_RESETS_ORIGIN "%d", old_count), true,
							false);
	replorigin_create(psprintf(MUID_RESETS_ORIGIN "%d", new_count));
}
