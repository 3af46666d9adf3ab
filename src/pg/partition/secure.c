/*
 * secure.c
 *	  Closing existing partitions of a table that has row security.
 *
 * A partition without it shows all its rows to any role that may read it, and
 * default privileges often let the very roles do so that the policies are for.
 * PostgreSQL does not pass the setting on when the parent gets it.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/partition.h"
#include "catalog/pg_class.h"
#include "utils/syscache.h"

#include "pg/partition/partition.h"

/* False also for a foreign table, which cannot have it, and for one that is gone. */
static bool
lacks_row_security(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Form_pg_class form;
	bool lacks;

	if (!HeapTupleIsValid(tuple))
		return false;
	form = (Form_pg_class) GETSTRUCT(tuple);
	lacks = !form->relrowsecurity && form->relkind != RELKIND_FOREIGN_TABLE;
	ReleaseSysCache(tuple);
	return lacks;
}

static bool
is_open(const Upkeep *upkeep, Oid partition)
{
	return !lacks_row_security(upkeep->relid) && lacks_row_security(partition) &&
		   list_member_oid(get_partition_ancestors(partition), upkeep->relid);
}

static void
secure_partition(Oid parent pg_attribute_unused(), Oid partition)
{
	muid_run_command(psprintf("ALTER TABLE %s ENABLE ROW LEVEL SECURITY",
							  muid_qualified_name(partition)));
}

void
muid_secure_partitions(Upkeep *upkeep, const Parent *parent)
{
	static const Task securing = {.verb = "secure",
								  .action = "secured",
								  .is_needed = is_open,
								  .perform = secure_partition};
	List *partitions = NIL;
	ListCell *cell;

	if (lacks_row_security(parent->relid))
		return;
	foreach(cell, muid_descendants(parent->relid))
	{
		if (lacks_row_security(lfirst_oid(cell)))
			partitions = lappend_oid(partitions, lfirst_oid(cell));
	}
	list_sort(partitions, list_oid_cmp);
	muid_work_through(upkeep, parent, &securing, partitions);
}
