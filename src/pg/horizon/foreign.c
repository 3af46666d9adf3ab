/*
 * foreign.c
 *	  Refuses to plan a poll of a foreign table.
 *
 * The horizon promises only that a row of this database is visible.  A foreign
 * table's server has snapshots and writers of its own, so a poll would miss
 * its rows.
 *
 * We refuse a condition on a foreign table that calls muid_horizon().  A
 * statement can also pass the horizon on as a value, as (SELECT muid_horizon())
 * does.  We do not follow that value, but refuse each condition on a foreign
 * table that could use it: any that has a muid and is not an equality.
 *
 * We cannot see a horizon that comes from another function or statement, nor a
 * condition that the planner leaves outside the foreign table's subquery.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "utils/lsyscache.h"

#include "pg/compat.h"
#include "pg/horizon/horizon.h"

static set_rel_pathlist_hook_type prev_set_rel_pathlist_hook = NULL;

/* The extension can be in any schema, so the name has to do. */
bool
muid_is_horizon_call(const Node *node)
{
	const FuncExpr *call = (const FuncExpr *) node;

	return is_funcclause(call) && call->args == NIL &&
		   strcmp(get_func_name(call->funcid), "muid_horizon") == 0;
}

static bool
calls_horizon(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return muid_is_horizon_call(node) ||
		   expression_tree_walker(node, calls_horizon, context);
}

/* Stops at a call that is no operator's argument, and stores it in *found. */
static bool
find_passed_horizon(Node *node, void *found)
{
	ListCell *cell;

	if (node == NULL)
		return false;
	if (muid_is_horizon_call(node))
	{
		*(Node **) found = node;
		return true;
	}
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, find_passed_horizon, found, 0);
	if (!is_opclause(node))
		return expression_tree_walker(node, find_passed_horizon, found);

	foreach(cell, ((OpExpr *) node)->args)
	{
		if (!muid_is_horizon_call(lfirst(cell)) &&
			find_passed_horizon(lfirst(cell), found))
			return true;
	}
	return false;
}

/* Returns a call whose result the statement passes on as a value, or NULL. */
static Node *
passed_horizon(const PlannerInfo *root)
{
	Node *call = NULL;
	ListCell *cell;

	/* The subqueries that the planner has replaced by SubPlans and Params. */
	foreach(cell, root->glob->subroots)
	{
		const PlannerInfo *subroot = lfirst(cell);

		if (subroot != NULL)
			find_passed_horizon((Node *) subroot->parse, &call);
	}

	/* This query, and those that it is a subquery of. */
	for (const PlannerInfo *level = root; level; level = level->parent_root)
		find_passed_horizon((Node *) level->parse, &call);
	return call;
}

static bool
has_value_of_type(Node *node, void *type)
{
	if (node == NULL)
		return false;
	if ((IsA(node, Param) || IsA(node, Var)) && exprType(node) == *(Oid *) type)
		return true;
	return expression_tree_walker(node, has_value_of_type, type);
}

/* An operator is merge-joinable if it is the equality of a btree family. */
static bool
is_equality(const Node *condition)
{
	const OpExpr *comparison = (const OpExpr *) condition;

	return is_opclause(condition) &&
		   op_mergejoinable(comparison->opno,
							exprType(linitial(comparison->args)));
}

static bool
could_use_horizon(Node *condition, const Node *horizon)
{
	Oid muid_type = exprType(horizon);

	return !is_equality(condition) && has_value_of_type(condition, &muid_type);
}

static void
report_foreign_poll(Oid table, bool is_certain)
{
	ereport(ERROR,
			(errcode(ERRCODE_WRONG_OBJECT_TYPE),
			 errmsg("cannot poll foreign table \"%s\" with muid_horizon()",
					get_rel_name(table)),
			 errdetail("The horizon covers only this database's own tables."),
			 is_certain
				 ? errhint("Poll the table on its own server.")
				 : errhint(
					   "If you are polling another table, compare its id directly with muid_horizon().")));
}

static void
refuse_foreign_poll(PlannerInfo *root, RelOptInfo *rel, Index rti,
					RangeTblEntry *table)
{
	const Node *horizon;
	List *conditions;
	ListCell *cell;

	if (prev_set_rel_pathlist_hook)
		prev_set_rel_pathlist_hook(root, rel, rti, table);
	if (table->rtekind != RTE_RELATION ||
		table->relkind != RELKIND_FOREIGN_TABLE)
		return;

	horizon = passed_horizon(root);
	conditions = list_concat_copy(rel->baserestrictinfo, rel->joininfo);
	foreach(cell, conditions)
	{
		const RestrictInfo *info = lfirst_node(RestrictInfo, cell);
		Node *condition = (Node *) info->clause;
		bool has_our_column = bms_overlap(rel->relids, info->clause_relids);

		/* An outer join lists its conditions on the other side here too. */
		if (!has_our_column)
			continue;
		if (calls_horizon(condition, NULL))
			report_foreign_poll(table->relid, true);
		if (horizon != NULL && could_use_horizon(condition, horizon))
			report_foreign_poll(table->relid, false);
	}
}

void
muid_install_foreign_poll_hook(void)
{
	prev_set_rel_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = refuse_foreign_poll;
}
