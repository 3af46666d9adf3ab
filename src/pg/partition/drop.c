/*
 * drop.c
 *	  Dropping a partition.
 */
#include "postgres.h"

#include "access/relation.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/partition/partition.h"

static bool
forces_row_security(Oid relid)
{
	Relation rel = relation_open(relid, AccessShareLock);
	bool forced = rel->rd_rel->relforcerowsecurity;

	relation_close(rel, NoLock);
	return forced;
}

/*
 * DROP alone fails if a foreign key refers to the parent.  DETACH fails only
 * if a row still refers to this partition, and takes no action on that row.
 *
 * It looks for such rows with a query, and would miss those that row security
 * hides at either end.  So we lift that from the partition, and let the query
 * fail if a referring table has it.
 */
void
muid_drop_partition(const Parent *parent, Oid partition)
{
	char *name = muid_qualified_name(partition);
	bool is_foreign = get_rel_relkind(partition) == RELKIND_FOREIGN_TABLE;
	int nest_level = NewGUCNestLevel();

	set_config_option("row_security", "off", PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_SAVE, true, 0, false);
	if (forces_row_security(partition))
		muid_run_command(
			psprintf("ALTER TABLE %s NO FORCE ROW LEVEL SECURITY", name));
	muid_run_command(psprintf("ALTER TABLE %s DETACH PARTITION %s",
							  parent->qualified_name, name));
	muid_run_command(
		psprintf("DROP %s %s", is_foreign ? "FOREIGN TABLE" : "TABLE", name));
	AtEOXact_GUC(true, nest_level);
}
