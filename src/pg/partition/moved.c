/*
 * moved.c
 *	  Remembering that rows have left a default partition.
 *
 * Partition bounds take effect for everyone at the commit, but a snapshot that
 * was taken earlier still sees moved rows in their old place, and only there.
 * The planner must then read the default partition; see planner/pruning.c.
 *
 * To tell it, a move updates the default partition's row in pg_inherits
 * without changing it.  PostgreSQL never updates that row, so an updated one
 * has the transaction of the last move as its xmin.  pg_index.indcheckxmin
 * keeps old snapshots off a new index in much the same way.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/indexing.h"
#include "catalog/pg_inherits.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"

#include "pg/partition/moved.h"

/* A copy of the row that ties a partition to its parent; NULL if there is none. */
static HeapTuple
find_link(Relation inherits, Oid partition)
{
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple link;

	ScanKeyInit(&key, Anum_pg_inherits_inhrelid, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(partition));
	scan = systable_beginscan(inherits, InheritsRelidSeqnoIndexId, true, NULL,
							  1, &key);
	link = heap_copytuple(systable_getnext(scan));
	systable_endscan(scan);
	return link;
}

/* The caller has locked the parent exclusively. */
void
muid_note_move(Oid default_partition)
{
	Relation inherits = table_open(InheritsRelationId, RowExclusiveLock);
	HeapTuple link = find_link(inherits, default_partition);

	if (link == NULL)
		elog(ERROR, "could not find the parent of relation %u",
			 default_partition);
	CatalogTupleUpdate(inherits, &link->t_self, link);
	table_close(inherits, RowExclusiveLock);
}

MoveVisibility
muid_last_move_visibility(Oid default_partition)
{
	Relation inherits = table_open(InheritsRelationId, AccessShareLock);
	HeapTuple link = find_link(inherits, default_partition);
	TransactionId mover = InvalidTransactionId;
	MoveVisibility visibility = MOVE_SEEN_BY_ALL;

	if (link != NULL && (link->t_data->t_infomask & HEAP_UPDATED) != 0)
		mover = HeapTupleHeaderGetXmin(link->t_data);

	if (TransactionIdIsNormal(mover))
	{
		if (!TransactionIdPrecedes(mover, TransactionXmin))
			visibility = MOVE_MAY_BE_UNSEEN;
		else if (!GlobalVisCheckRemovableXid(inherits, mover))
			visibility = MOVE_SEEN_HERE;
	}
	table_close(inherits, AccessShareLock);
	return visibility;
}
