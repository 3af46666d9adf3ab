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

typedef enum RowSecurity
{
	ROW_SECURITY_IS_ON,
	ROW_SECURITY_IS_OFF,
	ROW_SECURITY_IS_IMPOSSIBLE, /* a foreign table, or one that is gone */
} RowSecurity;

static RowSecurity
row_security_of(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Form_pg_class form;
	RowSecurity state;

	if (!HeapTupleIsValid(tuple))
		return ROW_SECURITY_IS_IMPOSSIBLE;
	form = (Form_pg_class) GETSTRUCT(tuple);
	if (form->relkind == RELKIND_FOREIGN_TABLE)
		state = ROW_SECURITY_IS_IMPOSSIBLE;
	else
		state = form->relrowsecurity ? ROW_SECURITY_IS_ON : ROW_SECURITY_IS_OFF;
	ReleaseSysCache(tuple);
	return state;
}

static bool
is_open(const Upkeep *upkeep, Oid partition)
{
	return row_security_of(upkeep->relid) == ROW_SECURITY_IS_ON &&
		   row_security_of(partition) == ROW_SECURITY_IS_OFF &&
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

	if (row_security_of(parent->relid) != ROW_SECURITY_IS_ON)
		return;
	foreach(cell, muid_descendants(parent->relid))
	{
		if (row_security_of(lfirst_oid(cell)) == ROW_SECURITY_IS_OFF)
			partitions = lappend_oid(partitions, lfirst_oid(cell));
	}
	list_sort(partitions, list_oid_cmp);
	muid_work_through(upkeep, parent, &securing, partitions);
}
