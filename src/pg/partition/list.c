/*
 * list.c
 *	  Reading a table's partitions from the catalogs.
 *
 * The relation cache would need a lock on the table.  Anyone may list the
 * partitions, so that would let anyone hold up the owner's maintenance.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/partition.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_partitioned_table.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"
#include "utils/tuplestore.h"

#include "pg/compat.h"
#include "pg/partition/partition.h"

PG_FUNCTION_INFO_V1(muid_partitions);

/* The column's number, if the table is partitioned by range on one muid. */
static AttrNumber
find_key(Oid relid, Oid muid)
{
	HeapTuple tuple = SearchSysCache1(PARTRELID, ObjectIdGetDatum(relid));
	Form_pg_partitioned_table key;
	AttrNumber column;
	Oid type = InvalidOid;

	if (!HeapTupleIsValid(tuple))
		return InvalidAttrNumber;
	key = (Form_pg_partitioned_table) GETSTRUCT(tuple);

	/* An expression has the number 0, and so no type here. */
	column = key->partattrs.values[0];
	if (key->partstrat == PARTITION_STRATEGY_RANGE && key->partnatts == 1)
		type = get_atttype(relid, column);
	ReleaseSysCache(tuple);
	if (!OidIsValid(type) || getBaseType(type) != muid)
		return InvalidAttrNumber;
	return column;
}

static Bound
stored_bound(List *datums)
{
	PartitionRangeDatum *datum = linitial_node(PartitionRangeDatum, datums);
	Bound bound;

	if (datum->kind == PARTITION_RANGE_DATUM_VALUE)
	{
		bound.id = *DatumGetMuidP(castNode(Const, datum->value)->constvalue);
		bound.time = muid_ns_to_time(muid_timestamp(&bound.id));
	}
	else
	{
		bool lowest = datum->kind == PARTITION_RANGE_DATUM_MINVALUE;

		memset(&bound.id, lowest ? 0 : 0xFF, sizeof(Muid));
		bound.time = lowest ? DT_NOBEGIN : DT_NOEND;
	}
	return bound;
}

/*
 * Looks up partitions in pg_class.  Every call of upkeep reads all the bounds,
 * so one scan and one scratch context serve for them all.
 */
typedef struct RangeReader
{
	Relation classes;
	Relation index;
	IndexScanDesc scan;
	TupleTableSlot *row;
	MemoryContext scratch;
} RangeReader;

static RangeReader
begin_reading(Snapshot snapshot)
{
	RangeReader reader;

	reader.classes = table_open(RelationRelationId, AccessShareLock);
	reader.index = index_open(ClassOidIndexId, AccessShareLock);
	reader.scan =
		muid_begin_index_scan(reader.classes, reader.index, snapshot, 1);
	reader.row = table_slot_create(reader.classes, NULL);
	reader.scratch =
		AllocSetContextCreate(CurrentMemoryContext, "muid partition bounds",
							  ALLOCSET_DEFAULT_SIZES);
	return reader;
}

static void
end_reading(RangeReader *reader)
{
	MemoryContextDelete(reader->scratch);
	ExecDropSingleTupleTableSlot(reader->row);
	index_endscan(reader->scan);
	index_close(reader->index, AccessShareLock);
	table_close(reader->classes, AccessShareLock);
}

/* NULL for the default partition. */
static Range *
read_range(RangeReader *reader, Oid partition)
{
	ScanKeyData key;
	HeapTuple tuple = NULL;
	bool isnull = true;
	Datum bounds = (Datum) 0;
	MemoryContext context;
	PartitionBoundSpec *spec;
	Range *range;

	ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(partition));
	index_rescan(reader->scan, &key, 1, NULL, 0);
	if (index_getnext_slot(reader->scan, ForwardScanDirection, reader->row))
	{
		tuple = ExecFetchSlotHeapTuple(reader->row, false, NULL);
		bounds = heap_getattr(tuple, Anum_pg_class_relpartbound,
							  RelationGetDescr(reader->classes), &isnull);
	}
	if (isnull)
		elog(ERROR, "missing relpartbound for relation %u", partition);

	MemoryContextReset(reader->scratch);
	context = MemoryContextSwitchTo(reader->scratch);
	spec =
		castNode(PartitionBoundSpec, stringToNode(TextDatumGetCString(bounds)));
	MemoryContextSwitchTo(context);
	if (spec->is_default)
		return NULL;

	range = palloc(sizeof(Range));
	*range = (Range){.since = stored_bound(spec->lowerdatums),
					 .until = stored_bound(spec->upperdatums),
					 .partition = partition,
					 .name = pstrdup(
						 NameStr(((Form_pg_class) GETSTRUCT(tuple))->relname))};
	return range;
}

static int
compare_ranges(const ListCell *a, const ListCell *b)
{
	return muid_compare(&((const Range *) lfirst(a))->since.id,
						&((const Range *) lfirst(b))->since.id);
}

/* One snapshot for both catalogs keeps concurrent changes out as a whole. */
static void
read_partitions(Parent *parent)
{
	Relation inherits = table_open(InheritsRelationId, AccessShareLock);
	Snapshot snapshot = RegisterSnapshot(GetCatalogSnapshot(InheritsRelationId));
	RangeReader reader = begin_reading(snapshot);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_inherits_inhparent, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(parent->relid));
	scan = systable_beginscan(inherits, InheritsParentIndexId, true, snapshot,
							  1, &key);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Oid partition = ((Form_pg_inherits) GETSTRUCT(tuple))->inhrelid;
		Range *range = read_range(&reader, partition);

		if (range == NULL)
			parent->default_partition = partition;
		else
			parent->ranges = lappend(parent->ranges, range);
	}
	list_sort(parent->ranges, compare_ranges);

	systable_endscan(scan);
	end_reading(&reader);
	UnregisterSnapshot(snapshot);
	table_close(inherits, AccessShareLock);
}

/*
 * "function" is any of the extension's.  The result can go out of date at
 * once, unless the caller has locked the table.
 */
Parent
muid_read_parent(Oid relid, Oid function)
{
	Parent parent = {.relid = relid,
					 .name = get_rel_name(relid),
					 .namespace = get_rel_namespace(relid)};
	char *schema = get_namespace_name(parent.namespace);

	if (parent.name == NULL || schema == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("relation with OID %u does not exist", relid)));
	parent.key = find_key(relid, muid_type_in(get_func_namespace(function)));
	if (parent.key == InvalidAttrNumber)
		ereport(ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 errmsg("\"%s\" is not a table partitioned by range on one muid column",
						parent.name)));
	parent.qualified_name = quote_qualified_identifier(schema, parent.name);
	read_partitions(&parent);
	return parent;
}

/* NULL if the partition is no longer one of this table's ranges.  The caller has locked both. */
Range *
muid_read_range(Oid relid, Oid partition)
{
	Snapshot snapshot;
	RangeReader reader;
	Range *range;

	if (!get_rel_relispartition(partition) ||
		get_partition_parent(partition, true) != relid)
		return NULL;
	snapshot = RegisterSnapshot(GetCatalogSnapshot(RelationRelationId));
	reader = begin_reading(snapshot);
	range = read_range(&reader, partition);
	end_reading(&reader);
	UnregisterSnapshot(snapshot);
	return range;
}

/*
 * A table and its partitions at every level.  Without locks,
 * find_all_inheritors() would fail on one that is dropped meanwhile.
 */
List *
muid_descendants(Oid relid)
{
	List *tables = list_make1_oid(relid);

	for (int next = 0; next < list_length(tables); next++)
	{
		Oid table = list_nth_oid(tables, next);

		if (get_rel_relkind(table) == RELKIND_PARTITIONED_TABLE)
			tables =
				list_concat(tables, find_inheritance_children(table, NoLock));
	}
	return tables;
}

Datum
muid_partitions(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;
	Parent parent = muid_read_parent(PG_GETARG_OID(0), fcinfo->flinfo->fn_oid);
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	foreach(cell, parent.ranges)
	{
		const Range *range = lfirst(cell);
		Datum values[] = {ObjectIdGetDatum(range->partition),
						  TimestampTzGetDatum(range->since.time),
						  TimestampTzGetDatum(range->until.time)};
		bool nulls[] = {false, false, false};

		tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, values, nulls);
	}
	if (OidIsValid(parent.default_partition))
	{
		Datum values[] = {ObjectIdGetDatum(parent.default_partition), 0, 0};
		bool nulls[] = {false, true, true};

		tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, values, nulls);
	}
	return (Datum) 0;
}
