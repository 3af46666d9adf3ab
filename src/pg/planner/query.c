/*
 * query.c
 *	  Rewriting a query's conditions, before they are planned.
 *
 * Each of the ANDed conditions of a WHERE, an ON or a policy from which
 * condition.c derives an equivalent becomes
 *
 *		derived					if nothing has a use for the original;
 *		original AND derived	if something has, and the table has children.
 *
 * Either has the same rows as the original.  It stays in the original's place
 * and is as strict, so outer joins and row security treat the two alike.  Of a
 * pair, each can prune partitions, and paths.c then keeps one for each table.
 * Any other condition stays as it is, and gets its index paths from paths.c.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "pg/planner/planner.h"

typedef struct Rewrite
{
	PlannerInfo *root;
	RelOptInfo *rel;
	RangeTblEntry *rte;
	bool table_asked; /* the next is worked out only if there is a use for it */
	bool table_needs_time;
} Rewrite;

static bool
has_join(const PlannerInfo *root)
{
	const List *tables = root->parse->jointree->fromlist;

	return list_length(tables) > 1 || !IsA(linitial(tables), RangeTblRef);
}

/* From "time = x" and a join on the time, the planner filters both tables. */
static bool
may_pass_through_join(const PlannerInfo *root, Node *original)
{
	return is_opclause(original) && has_join(root) &&
		   muid_time_strategy(((OpExpr *) original)->opno) ==
			   BTEqualStrategyNumber;
}

static bool
needs_original(Rewrite *rewrite, Node *original)
{
	if (!rewrite->table_asked)
		rewrite->table_needs_time =
			muid_table_needs_time(rewrite->rel, rewrite->rte, original);
	rewrite->table_asked = true;
	return rewrite->table_needs_time ||
		   may_pass_through_join(rewrite->root, original);
}

/* The clauses that take the original's place; NIL if it stays as it is. */
static List *
rewrite_clause(Rewrite *rewrite, Node *original)
{
	List *derived = muid_derive(rewrite->root, rewrite->rel, (Expr *) original,
								DERIVE_EQUIVALENT);

	if (derived == NIL || !needs_original(rewrite, original))
		return derived;
	if (!rewrite->rte->inh)
		return NIL;

	/* paths.c could not take one of a pair out of a join's conditions. */
	if (!bms_equal(pull_varnos(rewrite->root, original), rewrite->rel->relids))
		return NIL;
	return lcons(original, derived);
}

static List *
rewrite_clauses(Rewrite *rewrite, List *clauses)
{
	List *result = NIL;
	ListCell *cell;

	foreach(cell, clauses)
	{
		List *replacement = rewrite_clause(rewrite, lfirst(cell));

		/* Nothing is copied until something is replaced. */
		if (replacement == NIL && result == NIL)
			continue;
		if (result == NIL)
			result =
				list_truncate(list_copy(clauses), foreach_current_index(cell));
		if (replacement == NIL)
			result = lappend(result, lfirst(cell));
		else
			result = list_concat(result, replacement);
	}
	return result != NIL ? result : clauses;
}

static void
rewrite_join_tree(Rewrite *rewrite, Node *node)
{
	if (IsA(node, FromExpr))
	{
		FromExpr *from = (FromExpr *) node;
		ListCell *cell;

		from->quals = (Node *) rewrite_clauses(rewrite, (List *) from->quals);
		foreach(cell, from->fromlist)
			rewrite_join_tree(rewrite, lfirst(cell));
	}
	else if (IsA(node, JoinExpr))
	{
		JoinExpr *join = (JoinExpr *) node;

		join->quals = (Node *) rewrite_clauses(rewrite, (List *) join->quals);
		rewrite_join_tree(rewrite, join->larg);
		rewrite_join_tree(rewrite, join->rarg);
	}
}

void
muid_rewrite_conditions(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *rte)
{
	Rewrite rewrite = {.root = root, .rel = rel, .rte = rte};
	ListCell *cell;

	rewrite_join_tree(&rewrite, (Node *) root->parse->jointree);
	foreach(cell, rte->securityQuals)
		lfirst(cell) = rewrite_clauses(&rewrite, lfirst(cell));
}
