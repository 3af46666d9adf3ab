/*
 * foreign.c
 *	  Refuses to plan a poll of a foreign table.
 *
 * The horizon promises only that a row of this database is visible.  A foreign
 * table's server has snapshots and writers of its own, so a poll would miss
 * its rows.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "utils/lsyscache.h"

#include "pg/horizon/horizon.h"

static set_rel_pathlist_hook_type prev_set_rel_pathlist_hook = NULL;

bool
muid_is_horizon_call(const Node *node)
{
	const FuncExpr *call = (const FuncExpr *) node;

	return is_funcclause(call) && call->args == NIL &&
		   strcmp(get_func_name(call->funcid), "muid_horizon") == 0;
}

/* Stops at a call of muid_horizon(), and sets the type to its result's. */
static bool
find_horizon(Node *node, void *muid_type)
{
	if (node == NULL)
		return false;
	if (muid_is_horizon_call(node))
	{
		*(Oid *) muid_type = exprType(node);
		return true;
	}
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, find_horizon, muid_type, 0);
	return expression_tree_walker(node, find_horizon, muid_type);
}

/* A subquery in an expression has by now left the query that it was in. */
static bool
statement_calls_horizon(const PlannerInfo *root, Oid *muid_type)
{
	ListCell *cell;

	foreach(cell, root->glob->subroots)
	{
		const PlannerInfo *subroot = lfirst(cell);

		if (subroot != NULL && find_horizon((Node *) subroot->parse, muid_type))
			return true;
	}
	for (; root != NULL; root = root->parent_root)
	{
		if (find_horizon((Node *) root->parse, muid_type))
			return true;
	}
	return false;
}

/* The horizon can reach a condition as a call, a parameter or a column. */
static bool
may_hold_horizon(Node *node, void *muid_type)
{
	if (node == NULL)
		return false;
	if ((IsA(node, FuncExpr) || IsA(node, Param) || IsA(node, Var)) &&
		exprType(node) == *(Oid *) muid_type)
		return true;
	return expression_tree_walker(node, may_hold_horizon, muid_type);
}

static bool
is_equality(const Node *condition)
{
	const OpExpr *comparison = (const OpExpr *) condition;

	return is_opclause(condition) &&
		   op_mergejoinable(comparison->opno,
							exprType(linitial(comparison->args)));
}

/* A poll may still look rows up in a foreign table, which it does by equality. */
static void
refuse_foreign_poll(PlannerInfo *root, RelOptInfo *rel, Index rti,
					RangeTblEntry *table)
{
	Oid muid_type;
	List *conditions;
	ListCell *cell;

	if (prev_set_rel_pathlist_hook)
		prev_set_rel_pathlist_hook(root, rel, rti, table);
	if (table->rtekind != RTE_RELATION ||
		table->relkind != RELKIND_FOREIGN_TABLE ||
		!statement_calls_horizon(root, &muid_type))
		return;

	conditions = list_concat_copy(rel->baserestrictinfo, rel->joininfo);
	foreach(cell, conditions)
	{
		Node *condition = (Node *) lfirst_node(RestrictInfo, cell)->clause;

		if (!is_equality(condition) && may_hold_horizon(condition, &muid_type))
			ereport(ERROR,
					(errcode(ERRCODE_WRONG_OBJECT_TYPE),
					 errmsg("cannot poll foreign table \"%s\" with muid_horizon()",
							get_rel_name(table->relid)),
					 errdetail(
						 "The horizon covers only this database's own tables."),
					 errhint("Poll the table on its own server.")));
	}
}

void
muid_install_foreign_poll_hook(void)
{
	prev_set_rel_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = refuse_foreign_poll;
}
