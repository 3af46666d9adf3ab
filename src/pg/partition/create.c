/*
 * create.c
 *	  Naming and creating partitions.
 */
#include "postgres.h"

#include "access/table.h"
#include "commands/defrem.h"
#include "commands/tablespace.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "pg/compat.h"
#include "pg/partition/partition.h"

#define MAX_PARTITIONS 10000

/* Called before locking, so that a stranger cannot hold up maintenance. */
void
muid_check_owner(Oid relid)
{
	if (!muid_owns_relation(relid))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, get_rel_name(relid));
}

Bound
muid_bound_at(TimestampTz time)
{
	Bound bound = {.time = time};

	muid_pack((MuidFields){muid_time_to_ns(time), 0}, &bound.id);
	return bound;
}

List *
muid_append_range(List *ranges, Bound since, Bound until)
{
	Range *range = palloc(sizeof(Range));

	if (list_length(ranges) == MAX_PARTITIONS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("cannot add more than %d partitions at once",
							   MAX_PARTITIONS),
						errhint("Use a longer step or a shorter period.")));
	*range = (Range){.since = since, .until = until};
	return lappend(ranges, range);
}

char *
muid_describe_range(const Range *range)
{
	/* timestamptz_to_str has a single buffer. */
	char *since = pstrdup(timestamptz_to_str(range->since.time));

	return psprintf("[%s, %s)", since, timestamptz_to_str(range->until.time));
}

/* The local time, down to the finest unit that it or the step uses. */
static char *
time_label(TimestampTz time, const Interval *step)
{
	struct pg_tm tm;
	fsec_t fsec;
	int tz;
	bool fraction, seconds, minutes;
	StringInfoData label;

	if (timestamp2tm(time, &tz, &tm, &fsec, NULL, NULL) != 0)
		elog(ERROR, "timestamp out of range");
	fraction = fsec != 0 || step->time % USECS_PER_SEC != 0;
	seconds = fraction || tm.tm_sec != 0 || step->time % USECS_PER_MINUTE != 0;
	minutes = seconds || tm.tm_hour != 0 || tm.tm_min != 0 || step->time != 0;

	initStringInfo(&label);
	appendStringInfo(&label, "%04d_%02d", tm.tm_year, tm.tm_mon);
	if (minutes || tm.tm_mday != 1 || step->day != 0)
		appendStringInfo(&label, "_%02d", tm.tm_mday);
	if (minutes)
		appendStringInfo(&label, "_%02d%02d", tm.tm_hour, tm.tm_min);
	if (seconds)
		appendStringInfo(&label, "%02d", tm.tm_sec);
	if (fraction)
		appendStringInfo(&label, "_%06d", fsec);
	return label.data;
}

/*
 * A name can be taken by a detached partition, by that of a parent whose long
 * name begins alike, or by the hour that repeats when summer time ends.
 * ChooseRelationName would then append a digit, and so garble the date.
 */
static char *
choose_name(const Parent *parent, const char *label)
{
	char *name = makeObjectName(parent->name, NULL, label);

	for (int pass = 2;
		 OidIsValid(get_relname_relid(name, parent->namespace)) ||
		 SearchSysCacheExists2(TYPENAMENSP, CStringGetDatum(name),
							   ObjectIdGetDatum(parent->namespace));
		 pass++)
		name =
			makeObjectName(parent->name, NULL, psprintf("%s_v%d", label, pass));
	return name;
}

/* A default partition may have been added since our locks were chosen. */
Parent
muid_read_parent_for_creating(Oid relid, Oid function)
{
	Parent parent = muid_read_parent(relid, function);

	LockRelationOid(relid, muid_lock_mode_for_creating(&parent));
	return parent;
}

/* A table with all that PARTITION OF would give it, and ATTACH will not. */
static Oid
create_table(const Parent *parent, Relation parent_rel, const char *name)
{
	Form_pg_class form = parent_rel->rd_rel;
	StringInfoData command;

	initStringInfo(&command);
	appendStringInfo(&command,
					 "CREATE TABLE %s (LIKE %s INCLUDING DEFAULTS INCLUDING CONSTRAINTS"
					 " INCLUDING GENERATED INCLUDING STORAGE INCLUDING COMPRESSION)",
					 quote_qualified_identifier(get_namespace_name(
													parent->namespace),
												name),
					 parent->qualified_name);
	if (OidIsValid(form->relam))
		appendStringInfo(&command, " USING %s",
						 quote_identifier(get_am_name(form->relam)));
	if (OidIsValid(form->reltablespace))
		appendStringInfo(&command, " TABLESPACE %s",
						 quote_identifier(
							 get_tablespace_name(form->reltablespace)));
	muid_run_command(command.data);
	return get_relname_relid(name, parent->namespace);
}

/* Creating and then attaching needs a weaker lock on the parent than PARTITION OF. */
Oid
muid_create_partition(const Parent *parent, const Range *range,
					  const Interval *step)
{
	char *name = choose_name(parent, time_label(range->since.time, step));
	Relation parent_rel = table_open(parent->relid, NoLock);
	Oid partition = create_table(parent, parent_rel, name);

	muid_inherit_owner(parent, parent_rel, partition);

	/* ALTER TABLE refuses a table that is open. */
	table_close(parent_rel, NoLock);
	muid_run_command(
		psprintf("ALTER TABLE %s ATTACH PARTITION %s FOR VALUES FROM ('%s') TO ('%s')",
				 parent->qualified_name, muid_qualified_name(partition),
				 muid_to_cstring(&range->since.id),
				 muid_to_cstring(&range->until.id)));

	parent_rel = table_open(parent->relid, NoLock);
	muid_inherit_row_security(parent, parent_rel, partition);
	muid_inherit_replica_identity(parent_rel, partition);
	table_close(parent_rel, NoLock);
	muid_inherit_storage(parent, range, partition);
	return partition;
}
