/*
 * move.c
 *	  Moving rows from the default partition into new ones.
 *
 * To the table's users the rows stay where they are, so no trigger, rule,
 * policy or foreign key may act.  SQL has no way to say that, so we go to the
 * table access method, as CLUSTER does.  moved.c has what older snapshots see.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/tupconvert.h"
#include "access/xact.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_publication.h"
#include "commands/tablecmds.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "pg/compat.h"
#include "pg/partition/moved.h"
#include "pg/partition/partition.h"

/* The name of a replication slot that meets a condition, or NULL. */
static const char *
find_slot(const char *condition)
{
	const char *query =
		psprintf("SELECT slot_name FROM pg_catalog.pg_replication_slots WHERE %s",
				 condition);
	NameData slot;
	bool found;

	SPI_connect();
	if (SPI_execute(query, false, 1) != SPI_OK_SELECT)
		elog(ERROR, "could not execute \"%s\"", query);
	found = SPI_processed > 0;
	if (found)
		namestrcpy(&slot, SPI_getvalue(SPI_tuptable->vals[0],
									   SPI_tuptable->tupdesc, 1));
	SPI_finish();
	return found ? pstrdup(NameStr(slot)) : NULL;
}

static const char *
obstacle_in_slots(void)
{
	/* The standard plugin shows only what is published; any other shows every table. */
	const char *slot = find_slot(
		"database OPERATOR(pg_catalog.=) pg_catalog.current_database()"
		" AND plugin OPERATOR(pg_catalog.<>) 'pgoutput'");

	if (slot != NULL)
		return psprintf("Replication slot \"%s\" would see the rows deleted and inserted.",
						slot);

	/*
	 * All that we learn of a standby's logical slots is the catalog_xmin in
	 * its feedback.  That tells neither their plugins nor their databases.
	 */
	slot = find_slot(
		"slot_type OPERATOR(pg_catalog.=) 'physical' AND catalog_xmin IS NOT NULL");
	if (slot != NULL)
		return psprintf("The standby on replication slot \"%s\" has a logical slot, which could see the rows deleted and inserted.",
						slot);
	return NULL;
}

static const char *
obstacle_in_constraints(const Parent *parent)
{
	Relation constraints = table_open(ConstraintRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(constraints, InvalidOid, false, NULL, 0, NULL);
	const char *obstacle = NULL;
	HeapTuple tuple;

	while (obstacle == NULL && HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_constraint constraint = (Form_pg_constraint) GETSTRUCT(tuple);

		if (!muid_is_enforced(constraint))
			continue;
		if (constraint->confrelid == parent->default_partition &&
			!OidIsValid(constraint->conparentid))
			obstacle =
				psprintf("Foreign key \"%s\" refers to the partition itself, and would lose them.",
						 NameStr(constraint->conname));
		else if (constraint->conrelid == parent->relid &&
				 !constraint->convalidated)
			obstacle =
				psprintf("Constraint \"%s\" is not validated, but would count as valid for a new partition.",
						 NameStr(constraint->conname));
	}
	systable_endscan(scan);
	table_close(constraints, AccessShareLock);
	return obstacle;
}

/* Why moving rows out of the default partition would do harm, or NULL. */
const char *
muid_obstacle_to_moving(const Parent *parent)
{
	const char *obstacle;
	Relation source;
	PublicationDesc publication;
	bool is_logged;

	if (get_rel_relkind(parent->default_partition) != RELKIND_RELATION)
		return "It is a foreign or a partitioned table.";
	obstacle = obstacle_in_constraints(parent);
	if (obstacle != NULL)
		return obstacle;

	source = table_open(parent->default_partition, AccessShareLock);
	RelationBuildPublicationDesc(source, &publication);
	is_logged = RelationIsPermanent(source);
	table_close(source, NoLock);
	if (publication.pubactions.pubinsert || publication.pubactions.pubdelete)
		return "It is published, so subscribers would see the rows deleted and inserted.";
	return is_logged ? obstacle_in_slots() : NULL;
}

static bool
is_in_range(TupleTableSlot *row, AttrNumber key, const Range *range)
{
	bool isnull;
	Datum id = slot_getattr(row, key, &isnull);

	return !isnull && muid_compare(DatumGetMuidP(id), &range->since.id) >= 0 &&
		   muid_compare(DatumGetMuidP(id), &range->until.id) < 0;
}

/*
 * As an UPDATE that moves a row to another partition does.  A statement with an
 * older snapshot that wants to change or lock the row then fails with a
 * serialization error, where it would pass over a row that was merely deleted.
 */
static void
delete_as_moved(Relation source, TupleTableSlot *row, Snapshot snapshot)
{
	TM_Result result = muid_delete_moving_row(source, &row->tts_tid, snapshot);

	if (result != TM_Ok)
		elog(ERROR, "unexpected table_tuple_delete status: %u", result);
}

/*
 * Deletes and returns the rows that belong in the range.  The caller has
 * locked the parent, and has found no obstacle.
 */
Tuplestorestate *
muid_take_rows(const Parent *parent, const Range *range)
{
	Relation source = table_open(parent->default_partition, AccessExclusiveLock);
	AttrNumber key = get_attnum(parent->default_partition,
								get_attname(parent->relid, parent->key, false));
	Tuplestorestate *rows = tuplestore_begin_heap(false, false, work_mem);
	Snapshot snapshot;
	TableScanDesc scan;
	TupleTableSlot *row;

	/* A deferred trigger would not find its row. */
	CheckTableNotInUse(source, "move rows out of");

	/* The transaction's snapshot may be older than the lock. */
	snapshot = RegisterSnapshot(GetLatestSnapshot());
	scan = muid_begin_scan(source, snapshot);
	row = table_slot_create(source, NULL);
	while (table_scan_getnextslot(scan, ForwardScanDirection, row))
	{
		CHECK_FOR_INTERRUPTS();
		if (!is_in_range(row, key, range))
			continue;
		tuplestore_puttupleslot(rows, row);
		delete_as_moved(source, row, snapshot);
	}
	ExecDropSingleTupleTableSlot(row);
	table_endscan(scan);
	UnregisterSnapshot(snapshot);

	muid_note_move(parent->default_partition);
	table_close(source, NoLock);
	CommandCounterIncrement();
	return rows;
}

/* Puts those rows into their partition, which must be new. */
void
muid_put_rows(const Parent *parent, Oid partition, Tuplestorestate *rows)
{
	Relation source = table_open(parent->default_partition, NoLock);
	Relation target = table_open(partition, AccessExclusiveLock);
	TupleTableSlot *old_row =
		MakeSingleTupleTableSlot(RelationGetDescr(source), &TTSOpsMinimalTuple);
	TupleTableSlot *new_row = table_slot_create(target, NULL);
	bool has_indexes = RelationGetIndexList(target) != NIL;

	/* NULL if the columns are laid out alike. */
	TupleConversionMap *map = convert_tuples_by_name(RelationGetDescr(source),
													 RelationGetDescr(target));

	while (tuplestore_gettupleslot(rows, true, false, old_row))
	{
		CHECK_FOR_INTERRUPTS();
		if (map != NULL)
			execute_attr_map_slot(map->attrMap, old_row, new_row);
		else
			ExecCopySlot(new_row, old_row);
		simple_table_tuple_insert(target, new_row);
	}
	ExecDropSingleTupleTableSlot(new_row);
	ExecDropSingleTupleTableSlot(old_row);
	tuplestore_end(rows);
	table_close(target, NoLock);
	table_close(source, NoLock);

	/* The rows have no index entries yet.  REINDEX acts as the table's owner. */
	if (has_indexes)
		muid_run_command(
			psprintf("REINDEX TABLE %s", muid_qualified_name(partition)));
}
