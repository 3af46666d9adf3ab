/*
 * inherit.c
 *	  Giving a new partition what PostgreSQL does not pass on from its parent.
 *
 * Upkeep is often run by a superuser.  The partitions must still be the
 * owner's to alter, and no way round the parent's privileges and policies.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/partition.h"
#include "catalog/pg_type.h"
#include "commands/tablecmds.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/partition/partition.h"

/* The statements that take from $1 each privilege that its holder lacks on $2. */
static const char *const revocations_query =
	"SELECT pg_catalog.format('REVOKE %s %s ON %s FROM %s',"
	"  CASE WHEN has_privilege THEN 'GRANT OPTION FOR' END, privilege_type, c.oid::pg_catalog.regclass,"
	"  CASE WHEN grantee OPERATOR(pg_catalog.=) 0::pg_catalog.oid THEN 'PUBLIC'"
	"  ELSE grantee::pg_catalog.regrole::pg_catalog.text END)"
	" FROM pg_catalog.pg_class c, pg_catalog.aclexplode(relacl),"
	"  pg_catalog.has_table_privilege(grantee, $2, privilege_type) AS has_privilege,"
	"  pg_catalog.has_table_privilege(grantee, $2, privilege_type OPERATOR(pg_catalog.||) ' WITH GRANT OPTION') AS may_grant"
	" WHERE c.oid OPERATOR(pg_catalog.=) $1 AND grantee OPERATOR(pg_catalog.<>) relowner"
	" AND (NOT has_privilege OR is_grantable AND NOT may_grant)";

/* Default privileges apply to a partition as to any new table. */
static void
limit_privileges(const Parent *parent, Oid partition)
{
	Oid types[] = {OIDOID, OIDOID};
	Datum tables[] = {ObjectIdGetDatum(partition),
					  ObjectIdGetDatum(parent->relid)};
	SPITupleTable *statements;

	SPI_connect();
	if (SPI_execute_with_args(revocations_query, lengthof(types), types,
							  tables, NULL, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not execute \"%s\"", revocations_query);
	statements = SPI_tuptable;
	for (uint64 row = 0; row < statements->numvals; row++)
		muid_run_command(
			SPI_getvalue(statements->vals[row], statements->tupdesc, 1));
	SPI_finish();
}

/*
 * For a table that is not attached yet.  We skip the checks of OWNER TO: it would
 * refuse an owner who may not create in the schema, though the parent is there.
 */
void
muid_inherit_owner(const Parent *parent, Relation parent_rel, Oid partition)
{
	limit_privileges(parent, partition);
	ATExecChangeOwner(partition, parent_rel->rd_rel->relowner, true,
					  AccessExclusiveLock);
	CommandCounterIncrement();
}

/*
 * The policies are not copied, since a copy would go stale.  With none, the
 * rows are reached through the parent or not at all.
 *
 * That won't do if they bind the owner too: PostgreSQL validates a foreign key
 * by reading each partition as the owner, and would find nothing wrong with no
 * rows. So such a partition shows the rows that the parent shows.
 */
void
muid_inherit_row_security(const Parent *parent, Relation parent_rel,
						  Oid partition)
{
	char *name = muid_qualified_name(partition);

	if (parent_rel->rd_rel->relrowsecurity)
		muid_run_command(
			psprintf("ALTER TABLE %s ENABLE ROW LEVEL SECURITY", name));
	if (!parent_rel->rd_rel->relforcerowsecurity)
		return;
	muid_run_command(psprintf("ALTER TABLE %s FORCE ROW LEVEL SECURITY", name));
	muid_run_command(
		psprintf("CREATE POLICY as_parent ON %s FOR SELECT USING (EXISTS (SELECT FROM %s AS parent"
				 " WHERE parent.tableoid OPERATOR(pg_catalog.=) %s.tableoid"
				 " AND parent.ctid OPERATOR(pg_catalog.=) %s.ctid))",
				 name, parent->qualified_name, name, name));
}

/* The partition's part of the parent's replica identity index, if there is one. */
static Oid
identity_index(Relation parent_rel, Oid partition)
{
	Relation partition_rel = table_open(partition, NoLock);
	Oid index = InvalidOid;
	ListCell *cell;

	foreach(cell, RelationGetIndexList(parent_rel))
	{
		if (get_index_isreplident(lfirst_oid(cell)))
			index = index_get_partition(partition_rel, lfirst_oid(cell));
	}
	table_close(partition_rel, NoLock);
	return index;
}

/* For a table that is attached, and so has its indexes. */
void
muid_inherit_replica_identity(Relation parent_rel, Oid partition)
{
	char kind = parent_rel->rd_rel->relreplident;
	const char *identity = kind == REPLICA_IDENTITY_FULL ? "FULL" : "NOTHING";

	if (kind == REPLICA_IDENTITY_DEFAULT)
		return;

	/* An identity whose index has been dropped acts as NOTHING. */
	if (kind == REPLICA_IDENTITY_INDEX)
	{
		Oid index = identity_index(parent_rel, partition);

		if (OidIsValid(index))
			identity = psprintf("USING INDEX %s",
								quote_identifier(get_rel_name(index)));
	}
	muid_run_command(psprintf("ALTER TABLE %s REPLICA IDENTITY %s",
							  muid_qualified_name(partition), identity));
}
