/*
 * storage.c
 *	  Giving a new partition the storage parameters of its neighbor.
 *
 * PostgreSQL refuses them on a partitioned table, and refuses to change those
 * of a partitioned index.  So the partitions are the only place to set them.
 *
 * We read the catalogs and don't open the neighbor: a VACUUM FULL of that one
 * must not keep the next from being created.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/reloptions.h"
#include "access/table.h"
#include "catalog/partition.h"
#include "catalog/pg_class.h"
#include "catalog/pg_index.h"
#include "commands/defrem.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/partition/partition.h"

static bool
can_be_model(const Range *range)
{
	return get_rel_relkind(range->partition) == RELKIND_RELATION;
}

/* The last plain table before the range, or else the first after it. */
static Oid
find_model(const Parent *parent, const Range *range)
{
	ListCell *cell;

	for (int i = list_length(parent->ranges) - 1; i >= 0; i--)
	{
		const Range *old = list_nth(parent->ranges, i);

		if (muid_compare(&old->since.id, &range->since.id) <= 0 &&
			can_be_model(old))
			return old->partition;
	}
	foreach(cell, parent->ranges)
	{
		const Range *old = lfirst(cell);

		if (can_be_model(old))
			return old->partition;
	}
	return InvalidOid;
}

/* Appends a relation's parameters as SET takes them.  Returns its TOAST table. */
static Oid
append_parameters(StringInfo parameters, Oid relid, const char *prefix)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Datum options;
	bool isnull;
	Oid toast;
	ListCell *cell;

	if (!HeapTupleIsValid(tuple))
		return InvalidOid;
	options = SysCacheGetAttr(RELOID, tuple, Anum_pg_class_reloptions, &isnull);
	foreach(cell, isnull ? NIL : untransformRelOptions(options))
	{
		DefElem *option = lfirst(cell);

		appendStringInfo(parameters, "%s%s%s = %s",
						 parameters->len > 0 ? ", " : "", prefix,
						 quote_identifier(option->defname),
						 quote_literal_cstr(defGetString(option)));
	}
	toast = ((Form_pg_class) GETSTRUCT(tuple))->reltoastrelid;
	ReleaseSysCache(tuple);
	return toast;
}

/* ALTER TABLE takes an index too. */
static void
copy_parameters(Oid model, Oid relid)
{
	StringInfoData parameters;
	Oid toast;

	initStringInfo(&parameters);
	toast = append_parameters(&parameters, model, "");
	if (OidIsValid(toast))
		append_parameters(&parameters, toast, "toast.");
	if (parameters.len > 0)
		muid_run_command(psprintf("ALTER TABLE %s SET (%s)",
								  muid_qualified_name(relid), parameters.data));
}

/* A partition's parts of its parent's indexes. */
static List *
attached_indexes(Oid partition)
{
	Relation catalog = table_open(IndexRelationId, AccessShareLock);
	List *indexes = NIL;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_index_indrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(partition));
	scan =
		systable_beginscan(catalog, IndexIndrelidIndexId, true, NULL, 1, &key);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Oid index = ((Form_pg_index) GETSTRUCT(tuple))->indexrelid;

		if (get_rel_relispartition(index))
			indexes = lappend_oid(indexes, index);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return indexes;
}

/* For a table that is attached, and so has its indexes. */
void
muid_inherit_storage(const Parent *parent, const Range *range, Oid partition)
{
	Oid model = find_model(parent, range);
	ListCell *cell;

	if (!OidIsValid(model))
		return;
	copy_parameters(model, partition);
	foreach(cell, attached_indexes(model))
	{
		Relation rel = table_open(partition, NoLock);
		Oid index =
			index_get_partition(rel,
								get_partition_parent(lfirst_oid(cell), true));

		table_close(rel, NoLock);
		if (OidIsValid(index))
			copy_parameters(lfirst_oid(cell), index);
	}
}
