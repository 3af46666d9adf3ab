/*
 * hooks.c
 *	  Where the planner calls us.
 *
 * This rewrites nothing itself; planner.h describes the two moments.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "fmgr.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"
#include "utils/guc.h"

#include "pg/compat.h"
#include "pg/planner/planner.h"

PG_FUNCTION_INFO_V1(muid_time_support);

static bool enable_time_planning = true;
static MuidRelationHook prev_relation_hook = NULL;
static set_rel_pathlist_hook_type prev_set_rel_pathlist_hook = NULL;

/*
 * The planner calls this for each muid_time() while it simplifies a query.
 * That loads the library, and so installs the hooks, in time for that query.
 * It is also how we tell muid_time() from other functions.
 */
Datum
muid_time_support(PG_FUNCTION_ARGS)
{
	(void) fcinfo;
	PG_RETURN_POINTER(NULL);
}

static void
on_relation(MUID_RELATION_HOOK_PARAMETERS)
{
	RangeTblEntry *table;

	if (prev_relation_hook)
		prev_relation_hook(MUID_RELATION_HOOK_ARGUMENTS);

	/* CLUSTER and CREATE INDEX come here without a join tree. */
	if (rel->rtekind != RTE_RELATION || root->parse->jointree == NULL)
		return;
	table = planner_rt_fetch(rel->relid, root);
	if (rel->part_scheme != NULL)
		muid_guard_moved_rows(root, rel, table);
	if (!enable_time_planning)
		return;

	if (rel->part_scheme != NULL)
		muid_guard_derived_pruning(root, rel);
	if (IS_OTHER_REL(rel))
		muid_prepare_order(root, rel);
	else if (table->relkind != RELKIND_FOREIGN_TABLE)
	{
		muid_rewrite_conditions(root, rel, table);
		muid_rewrite_order(root, rel, table);
	}
}

/* Ours come first, so that another extension sees all paths of the table. */
static void
on_paths(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *rte)
{
	if (enable_time_planning && rte->rtekind == RTE_RELATION)
		muid_add_paths(root, rel, rte);
	if (prev_set_rel_pathlist_hook)
		prev_set_rel_pathlist_hook(root, rel, rti, rte);
}

void
muid_install_planner(void)
{
	/* A backend can hold two builds of the library; see module.c. */
	void **installed = find_rendezvous_variable("muid planner");

	if (*installed != NULL)
		return;
	DefineCustomBoolVariable("muid.enable_time_planning",
							 "Enables the planner's use of an id's indexes and partitions for its time.",
							 NULL, &enable_time_planning, true, PGC_USERSET,
							 GUC_EXPLAIN, NULL, NULL, NULL);
	*installed = &enable_time_planning;

	muid_watch_functions();
	prev_relation_hook = muid_relation_hook;
	muid_relation_hook = on_relation;
	prev_set_rel_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = on_paths;
}
