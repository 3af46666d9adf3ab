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

static void
refuse(Relation source, const char *reason)
{
	ereport(ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("cannot move rows out of default partition \"%s\"",
					RelationGetRelationName(source)),
			 errdetail_internal("%s", reason),
			 errhint(
				 "Take the rows that belong in new partitions out of it yourself.")));
}

/* The standard plugin shows only what is published; any other shows every table. */
static void
check_not_decoded(Relation source)
{
	const char *query =
		"SELECT slot_name FROM pg_catalog.pg_replication_slots"
		" WHERE database OPERATOR(pg_catalog.=) pg_catalog.current_database()"
		" AND plugin OPERATOR(pg_catalog.<>) 'pgoutput'";

	if (!RelationIsPermanent(source))
		return;
	SPI_connect();
	if (SPI_execute(query, false, 1) != SPI_OK_SELECT)
		elog(ERROR, "could not execute \"%s\"", query);
	if (SPI_processed > 0)
		refuse(source,
			   psprintf("Replication slot \"%s\" would see the rows deleted and inserted.",
						SPI_getvalue(SPI_tuptable->vals[0],
									 SPI_tuptable->tupdesc, 1)));
	SPI_finish();
}

static void
check_movable(const Parent *parent, Relation source)
{
	Relation constraints = table_open(ConstraintRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(constraints, InvalidOid, false, NULL, 0, NULL);
	PublicationDesc publication;
	HeapTuple tuple;

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_constraint constraint = (Form_pg_constraint) GETSTRUCT(tuple);

		if (!muid_is_enforced(constraint))
			continue;
		if (constraint->confrelid == RelationGetRelid(source) &&
			!OidIsValid(constraint->conparentid))
			refuse(source,
				   psprintf("Foreign key \"%s\" refers to the partition itself, and would lose them.",
							NameStr(constraint->conname)));
		if (constraint->conrelid == parent->relid && !constraint->convalidated)
			refuse(source,
				   psprintf("Constraint \"%s\" is not validated, but would count as valid for a new partition.",
							NameStr(constraint->conname)));
	}
	systable_endscan(scan);
	table_close(constraints, AccessShareLock);

	RelationBuildPublicationDesc(source, &publication);
	if (publication.pubactions.pubinsert || publication.pubactions.pubdelete)
		refuse(source,
			   "It is published, so subscribers would see the rows deleted and inserted.");
	check_not_decoded(source);
}

/* The ranges are in order. */
static Range *
range_of(List *ranges, TupleTableSlot *row, AttrNumber key)
{
	bool isnull;
	Datum id = slot_getattr(row, key, &isnull);
	int low = 0;
	int high = isnull ? 0 : list_length(ranges);

	while (low < high)
	{
		int middle = (low + high) / 2;
		Range *range = list_nth(ranges, middle);

		if (muid_compare(DatumGetMuidP(id), &range->since.id) < 0)
			high = middle;
		else if (muid_compare(DatumGetMuidP(id), &range->until.id) >= 0)
			low = middle + 1;
		else
			return range;
	}
	return NULL;
}

static AttrNumber
key_of(const Parent *parent)
{
	return get_attnum(parent->default_partition,
					  get_attname(parent->relid, parent->key, false));
}

/* For a default partition that has no storage of its own. */
static void
check_nothing_to_move(const Parent *parent, Relation source, List *ranges)
{
	const char *key =
		quote_identifier(get_attname(parent->relid, parent->key, false));
	const char *schema =
		quote_identifier(get_namespace_name(parent->muid_namespace));
	char *query =
		psprintf("SELECT FROM %s WHERE %s::%s.muid OPERATOR(%s.>=) '%s' AND %s::%s.muid OPERATOR(%s.<) '%s' LIMIT 1",
				 muid_qualified_name(parent->default_partition), key, schema,
				 schema,
				 muid_to_cstring(&((Range *) linitial(ranges))->since.id), key,
				 schema, schema,
				 muid_to_cstring(&((Range *) llast(ranges))->until.id));

	SPI_connect();
	if (SPI_execute(query, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not execute \"%s\"", query);
	if (SPI_processed > 0)
		refuse(source, "It is a foreign or a partitioned table.");
	SPI_finish();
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
 * Deletes and returns the rows that belong in the ranges; NULL if there are
 * none.  The caller has locked the parent.
 */
Tuplestorestate *
muid_take_rows(const Parent *parent, List *ranges)
{
	Tuplestorestate *rows = NULL;
	Relation source;

	if (!OidIsValid(parent->default_partition) || ranges == NIL)
		return NULL;
	source = table_open(parent->default_partition, AccessExclusiveLock);
	if (source->rd_rel->relkind != RELKIND_RELATION)
		check_nothing_to_move(parent, source, ranges);
	else
	{
		/* The transaction's snapshot may be older than the lock. */
		Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
		TableScanDesc scan = muid_begin_scan(source, snapshot);
		TupleTableSlot *row = table_slot_create(source, NULL);
		AttrNumber key = key_of(parent);

		while (table_scan_getnextslot(scan, ForwardScanDirection, row))
		{
			CHECK_FOR_INTERRUPTS();
			if (range_of(ranges, row, key) == NULL)
				continue;
			if (rows == NULL)
			{
				check_movable(parent, source);
				rows = tuplestore_begin_heap(false, false, work_mem);
			}
			tuplestore_puttupleslot(rows, row);
			delete_as_moved(source, row, snapshot);
		}
		ExecDropSingleTupleTableSlot(row);
		table_endscan(scan);
		UnregisterSnapshot(snapshot);
	}

	if (rows != NULL)
	{
		/* A deferred trigger would not find its row. */
		CheckTableNotInUse(source, "move rows out of");
		muid_note_move(parent->default_partition);
	}
	table_close(source, NoLock);
	CommandCounterIncrement();
	return rows;
}

/* A new partition, while it is being filled. */
typedef struct Target
{
	Range *range;
	Relation rel;
	TupleTableSlot *row;
	TupleConversionMap *map; /* NULL if the columns are laid out alike */
} Target;

static void
close_target(Target *target)
{
	if (target->range == NULL)
		return;
	if (target->map != NULL)
		free_conversion_map(target->map);
	ExecDropSingleTupleTableSlot(target->row);
	table_close(target->rel, NoLock);
}

static bool
has_indexes(Oid relid)
{
	Relation rel = table_open(relid, NoLock);
	bool found = RelationGetIndexList(rel) != NIL;

	table_close(rel, NoLock);
	return found;
}

/* Puts those rows into the ranges' partitions, which must be new. */
void
muid_put_rows(const Parent *parent, List *ranges, Tuplestorestate *rows)
{
	Relation source = table_open(parent->default_partition, NoLock);
	TupleTableSlot *row =
		MakeSingleTupleTableSlot(RelationGetDescr(source), &TTSOpsMinimalTuple);
	AttrNumber key = key_of(parent);
	Target target = {0};
	ListCell *cell;

	while (tuplestore_gettupleslot(rows, true, false, row))
	{
		Range *range = range_of(ranges, row, key);

		CHECK_FOR_INTERRUPTS();
		if (range != target.range)
		{
			close_target(&target);
			target.range = range;
			target.rel = table_open(range->partition, AccessExclusiveLock);
			target.row = table_slot_create(target.rel, NULL);
			target.map = convert_tuples_by_name(RelationGetDescr(source),
												RelationGetDescr(target.rel));
			range->has_moved_rows = true;
		}
		simple_table_tuple_insert(target.rel,
								  target.map != NULL
									  ? execute_attr_map_slot(target.map->attrMap,
															  row, target.row)
									  : ExecCopySlot(target.row, row));
	}
	close_target(&target);
	ExecDropSingleTupleTableSlot(row);
	tuplestore_end(rows);
	table_close(source, NoLock);

	/* The rows have no index entries yet.  REINDEX acts as the table's owner. */
	foreach(cell, ranges)
	{
		const Range *range = lfirst(cell);

		if (range->has_moved_rows && has_indexes(range->partition))
			muid_run_command(psprintf("REINDEX TABLE %s",
									  muid_qualified_name(range->partition)));
	}
}
