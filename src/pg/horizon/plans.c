/*
 * plans.c
 *	  Notices a plan that may lack a partition.
 *
 * The horizon promises only that a row is visible.  A poll would still miss a
 * row in a partition that was attached after the plan was made or checked,
 * since attaching stops no reader.  We then give the lowest id, and the next
 * poll has a new plan.
 *
 * If the news of that partition comes just while PostgreSQL lists the others,
 * it caches the old list, for all later statements too.  So after any such
 * change we discard the cached lists and plans ourselves.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "storage/lmgr.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "pg/horizon/horizon.h"

PG_FUNCTION_INFO_V1(muid_horizon_support);

#define MOST_CHANGED_TABLES 64

/* Tables that have changed while we had them locked. */
typedef struct Changes
{
	Oid tables[MOST_CHANGED_TABLES];
	int count;
	bool any_table; /* the list is not complete */
} Changes;

/* Those of this transaction, since its last horizon. */
static Changes since_horizon;

/* Those since the caches were last known to be right. */
static Changes since_refresh = {.any_table = true};

static bool
is_locked_by_us(Oid table)
{
	LOCKTAG tag;

	SET_LOCKTAG_RELATION(tag, MyDatabaseId, table);
	for (LOCKMODE mode = AccessShareLock; mode <= RowExclusiveLock; mode++)
	{
		if (muid_holds_lock(&tag, mode))
			return true;
	}
	return false;
}

static void
add_change(Changes *changes, Oid table)
{
	for (int i = 0; i < changes->count; i++)
	{
		if (changes->tables[i] == table)
			return;
	}
	if (!OidIsValid(table) || changes->count == MOST_CHANGED_TABLES)
		changes->any_table = true;
	else
		changes->tables[changes->count++] = table;
}

/* A change to a table that is not locked yet reaches the plan in time. */
static void
note_change(Datum argument pg_attribute_unused(), Oid table)
{
	if (!IsTransactionState() || (OidIsValid(table) && !is_locked_by_us(table)))
		return;
	add_change(&since_horizon, table);
	add_change(&since_refresh, table);
}

static void
forget_changes(Changes *changes)
{
	changes->count = 0;
	changes->any_table = false;
}

static void
forget_changes_at_end(XactEvent event pg_attribute_unused(),
					  void *argument pg_attribute_unused())
{
	forget_changes(&since_horizon);
}

static bool
can_gain_partitions(Oid table)
{
	char kind = get_rel_relkind(table);

	return kind == RELKIND_PARTITIONED_TABLE ||
		   (kind == RELKIND_RELATION && has_subclass(table));
}

/* Whether one of the changes may be a new partition.  Empties the list. */
static bool
take_changes(Changes *changes)
{
	bool may_be_partition = changes->any_table;

	for (int i = 0; i < changes->count && !may_be_partition; i++)
		may_be_partition = can_gain_partitions(changes->tables[i]);
	may_be_partition |=
		changes->any_table; /* the lookups may have brought news */
	forget_changes(changes);
	return may_be_partition;
}

/* Returns whether the caches may have been wrong. */
static bool
refresh_caches(void)
{
	if (!take_changes(&since_refresh))
		return false;
	RelationCacheInvalidate(false);
	ResetPlanCache();
	return true;
}

/*
 * Call this after finding the horizon.  Whoever attached the partition of a
 * row below it has by then told all backends.
 */
bool
muid_plan_may_lack_partitions(void)
{
	bool may_lack;

	AcceptInvalidationMessages();
	may_lack = take_changes(&since_horizon);
	may_lack |= refresh_caches();
	return may_lack;
}

/*
 * The planner calls this for each muid_horizon(), before it looks at the
 * partitions of any table.  So that is when we begin to watch.
 */
Datum
muid_horizon_support(PG_FUNCTION_ARGS)
{
	static bool installed = false;

	(void) fcinfo;
	if (!installed)
	{
		CacheRegisterRelcacheCallback(note_change, (Datum) 0);
		RegisterXactCallback(forget_changes_at_end, NULL);
		muid_install_foreign_poll_hook();
		installed = true;
	}
	refresh_caches();
	PG_RETURN_POINTER(NULL);
}
