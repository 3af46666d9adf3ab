/*
 * order.c
 *	  Serving an order by time with an order by id.
 *
 * muid_time() never falls as the id rises, and is null only for a null id.  So
 * rows in the order of (a, id) are in the order of (a, time), and of (a, time,
 * id).  We use that in two ways.
 *
 * In the query, where ORDER BY decides nothing but the order of the output:
 *
 *		ORDER BY a, muid_time(id)			becomes		ORDER BY a, id
 *		ORDER BY a, muid_time(id), id, b	becomes		ORDER BY a, id, b
 *
 * The first only decides ties that were open.  The second needs the time and
 * the id to go in one direction.
 *
 * And in a table's paths: an index scan in the order of (a, id) is labelled as
 * being in the order of (a, time).  The planner can then sort what is left.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "parser/parse_clause.h"
#include "utils/lsyscache.h"

#include "pg/compat.h"
#include "pg/planner/planner.h"

/*
 * Does nothing but the order of the output depend on ORDER BY?  A subquery's
 * order is also its outer query's to use, which matters little after a LIMIT.
 */
static bool
only_sorts(const PlannerInfo *root)
{
	const Query *query = root->parse;

	return !query->hasAggs && !query->hasWindowFuncs && !query->hasTargetSRFs &&
		   !root->hasHavingQual && query->groupClause == NIL &&
		   query->groupingSets == NIL && query->distinctClause == NIL &&
		   query->limitOption != LIMIT_OPTION_WITH_TIES &&
		   (root->parent_root == NULL || query->limitCount != NULL);
}

static Node *
sort_expression(const PlannerInfo *root, SortGroupClause *key)
{
	return get_sortgroupclause_expr(key, root->processed_tlist);
}

static void
sort_by_id(PlannerInfo *root, SortGroupClause *key, const TimeCall *call,
		   Oid sortop)
{
	AttrNumber position = (AttrNumber) (list_length(root->processed_tlist) + 1);
	TargetEntry *entry =
		makeTargetEntry(copyObject(call->id), position, NULL, true);

	root->processed_tlist = lappend(root->processed_tlist, entry);
	key->tleSortGroupRef = assignSortGroupRef(entry, root->processed_tlist);
	key->eqop = muid_id_operator(call, BTEqualStrategyNumber);
	key->sortop = sortop;
}

/* Unlike a labelled path, this lets partitions be read one after the other. */
void
muid_rewrite_order(PlannerInfo *root, RelOptInfo *rel, const RangeTblEntry *rte)
{
	List *keys = root->parse->sortClause;
	ListCell *cell;

	foreach(cell, keys)
	{
		SortGroupClause *key = lfirst(cell);
		SortGroupClause *next =
			lnext(keys, cell) ? lfirst(lnext(keys, cell)) : NULL;
		Node *time = sort_expression(root, key);
		TimeCall call;
		Oid sortop;

		if (!muid_match_time(time, rel, &call))
			continue;
		sortop = muid_id_operator(&call, muid_time_strategy(key->sortop));
		if (!OidIsValid(sortop) || !only_sorts(root) ||
			muid_table_needs_time(rel, rte, time))
			return;

		if (next == NULL)
			sort_by_id(root, key, &call, sortop);
		else if (next->sortop == sortop &&
				 next->nulls_first == key->nulls_first &&
				 equal(sort_expression(root, next), call.column))
			root->parse->sortClause =
				list_delete_nth_cell(list_copy(keys),
									 foreach_current_index(cell));
		return;
	}
}

/* Does the key sort by the table's time, as times are usually sorted? */
static bool
match_time_key(const PathKey *key, const RelOptInfo *rel, TimeCall *call)
{
	ListCell *cell;

	foreach(cell, key->pk_eclass->ec_members)
	{
		EquivalenceMember *member = lfirst(cell);

		if (muid_match_time((Node *) member->em_expr, rel, call))
			return key->pk_opfamily == muid_btree_family(TIMESTAMPTZOID);
	}
	return false;
}

/*
 * Is this output of a UNION ALL a plain column in every branch?  An order for
 * one branch makes the planner sort the others, and minor releases such
 * as 16.4 fail to sort by a function of anything else.
 */
static bool
is_column_in_all_branches(const PlannerInfo *root, const Var *output)
{
	ListCell *cell;

	check_stack_depth();
	foreach(cell, root->append_rel_list)
	{
		AppendRelInfo *branch = lfirst(cell);
		Node *expression;

		if ((int) branch->parent_relid != output->varno ||
			OidIsValid(branch->parent_reloid))
			continue;
		expression = list_nth(branch->translated_vars, output->varattno - 1);
		if (!IsA(expression, Var) ||
			!is_column_in_all_branches(root, (Var *) expression))
			return false;
	}
	return true;
}

/* Both orders are NIL if the query's has no time of this table. */
Order
muid_find_order(PlannerInfo *root, RelOptInfo *rel)
{
	List *keys = root->query_pathkeys;
	ListCell *cell;

	/* An order is written in terms of the table that the query names. */
	if (IS_OTHER_REL(rel))
		rel = find_base_rel(root, bms_singleton_member(rel->top_parent_relids));

	foreach(cell, keys)
	{
		int position = foreach_current_index(cell);
		TimeCall call;
		PathKey *id_key;
		Order order;

		if (!match_time_key(lfirst(cell), rel, &call))
			continue;
		if (rel->rtekind != RTE_RELATION &&
			!is_column_in_all_branches(root, call.column))
			break;
		id_key = muid_pathkey_like(root, call.id,
								   muid_id_operator(&call, BTLessStrategyNumber),
								   lfirst(cell));

		order.by_id = lappend(list_truncate(list_copy(keys), position), id_key);
		order.by_time = list_truncate(list_copy(keys), position + 1);
		if (lnext(keys, cell) != NULL && lfirst(lnext(keys, cell)) == id_key)
			order.by_time = lappend(order.by_time, id_key);
		return order;
	}
	return (Order){NIL, NIL};
}

/*
 * Finding the order teaches it to the planner, if it is new to the query.  A
 * partition inherits that only if it is known before the partition is.
 */
void
muid_prepare_order(PlannerInfo *root, RelOptInfo *child)
{
	(void) muid_find_order(root, child);
}

/*
 * Takes paths that were made while the query seemed to want the order by id,
 * and returns them as the real query can use them.
 *
 * None may go on claiming an order by id that the query has no use for.  The
 * planner would build on it, and sort other partitions by a column that is not
 * in their output.
 */
List *
muid_label_order(PlannerInfo *root, RelOptInfo *rel, List *paths,
				 const Order *order)
{
	List *labelled = NIL;
	ListCell *cell;

	if (order->by_id == NIL)
		return paths;
	foreach(cell, paths)
	{
		Path *path = lfirst(cell);

		if (IsA(path, IndexPath) &&
			pathkeys_contained_in(order->by_id, path->pathkeys))
		{
			IndexPath *by_time = palloc(sizeof(IndexPath));

			*by_time = *(IndexPath *) path;
			by_time->path.pathkeys = order->by_time;
			labelled = lappend(labelled, by_time);
		}
		path->pathkeys = truncate_useless_pathkeys(root, rel, path->pathkeys);
		labelled = lappend(labelled, path);
	}
	return labelled;
}
