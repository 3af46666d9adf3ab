/*
 * paths.c
 *	  Adding to a table's paths what rewriting the query could not give.
 *
 * That is: conditions that arrive later, as through UNION ALL; conditions on
 * another table's columns, which stay as written for the sake of hash and merge
 * joins; and orders that the order of the ids serves only in part.  A table
 * that has both forms of a condition is left with one, and estimated again.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "foreign/fdwapi.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "utils/lsyscache.h"

#include "pg/compat.h"
#include "pg/planner/planner.h"

/* Lists of RestrictInfos.  Each of the first two says all that the query does. */
typedef struct Conditions
{
	List *originals;
	List *on_ids;
	List *added; /* those of on_ids that the table does not have yet */
	bool differ;
} Conditions;

/* The query's order up to a time, and the order by id that gives it. */
typedef struct Order
{
	List *by_time;
	List *by_id;
} Order;

static List *
derive_from(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *original,
			Derivation how)
{
	List *derived = muid_derive(root, rel, original->clause, how);
	ListCell *cell;

	foreach(cell, derived)
		lfirst(cell) = muid_restrictinfo_like(root, lfirst(cell), original);
	return derived;
}

static RestrictInfo *
find_clause(List *restrictions, const RestrictInfo *wanted)
{
	ListCell *cell;

	foreach(cell, restrictions)
	{
		RestrictInfo *rinfo = lfirst(cell);

		if (rinfo->security_level == wanted->security_level &&
			equal(rinfo->clause, wanted->clause))
			return rinfo;
	}
	return NULL;
}

static Conditions
sort_conditions(PlannerInfo *root, RelOptInfo *rel)
{
	Conditions result = {0};
	ListCell *cell;

	foreach(cell, rel->baserestrictinfo)
	{
		List *derived = derive_from(root, rel, lfirst(cell), DERIVE_EQUIVALENT);
		ListCell *part;

		if (derived == NIL)
			continue;
		if (!result.differ)
			result = (Conditions){list_copy(rel->baserestrictinfo),
								  list_copy(rel->baserestrictinfo), NIL, true};
		result.on_ids = list_delete_ptr(result.on_ids, lfirst(cell));
		foreach(part, derived)
		{
			RestrictInfo *twin = find_clause(result.on_ids, lfirst(part));

			if (twin != NULL)
				result.originals = list_delete_ptr(result.originals, twin);
			else
			{
				result.on_ids = lappend(result.on_ids, lfirst(part));
				result.added = lappend(result.added, lfirst(part));
			}
		}
	}
	return result;
}

static bool
is_time_member(PlannerInfo *root pg_attribute_unused(), RelOptInfo *rel,
			   EquivalenceClass *class pg_attribute_unused(),
			   EquivalenceMember *member, void *arg pg_attribute_unused())
{
	TimeCall call;

	return muid_match_time((Node *) member->em_expr, rel, &call);
}

/* Returns derived join conditions, and in step with them their originals. */
static List *
derive_joins(PlannerInfo *root, RelOptInfo *rel, List **originals)
{
	List *joins = rel->joininfo;
	List *result = NIL;
	ListCell *cell;

	if (rel->has_eclass_joins)
		joins =
			list_concat_copy(joins,
							 generate_implied_equalities_for_column(root, rel,
																	is_time_member,
																	NULL,
																	rel->lateral_referencers));
	foreach(cell, joins)
	{
		RestrictInfo *original = lfirst(cell);
		List *derived = derive_from(root, rel, original, DERIVE_FOR_INDEX);
		bool exact = list_length(derived) == 1 && is_opclause(original->clause);

		result = list_concat(result, derived);
		while (list_length(*originals) < list_length(result))
			*originals = lappend(*originals, exact ? original : NULL);
	}
	return result;
}

/* Row comparisons, which bound the id without being equivalent to the bound. */
static List *
derive_bounds(PlannerInfo *root, RelOptInfo *rel)
{
	List *result = NIL;
	ListCell *cell;

	foreach(cell, rel->baserestrictinfo)
	{
		if (IsA(lfirst_node(RestrictInfo, cell)->clause, RowCompareExpr))
			result = list_concat(result, derive_from(root, rel, lfirst(cell),
													 DERIVE_FOR_INDEX));
	}
	return result;
}

/*
 * Rows in the order of (a, id) are in the order of (a, time) and of (a, time,
 * id), but of nothing else after the time.
 */
static Order
find_order(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *cell;

	/* An order is written in terms of the table that the query names. */
	if (IS_OTHER_REL(rel))
		rel = find_base_rel(root, bms_singleton_member(rel->top_parent_relids));

	foreach(cell, root->query_pathkeys)
	{
		PathKey *key = lfirst(cell);
		ListCell *member;

		foreach(member, key->pk_eclass->ec_members)
		{
			int position = foreach_current_index(cell);
			TimeCall call;
			PathKey *id;
			bool id_follows;

			if (!muid_match_time((Node *) lfirst_node(EquivalenceMember, member)
									 ->em_expr,
								 rel, &call) ||
				muid_time_strategy(
					get_opfamily_member(key->pk_opfamily, TIMESTAMPTZOID,
										TIMESTAMPTZOID, BTLessStrategyNumber)) !=
					BTLessStrategyNumber)
				continue;
			id = muid_pathkey_like(root, call.id,
								   muid_id_operator(&call, BTLessStrategyNumber),
								   key);
			id_follows = lnext(root->query_pathkeys, cell) != NULL &&
						 list_nth(root->query_pathkeys, position + 1) == id;
			return (Order){list_truncate(list_copy(root->query_pathkeys),
										 position + 1 + id_follows),
						   lappend(list_truncate(list_copy(root->query_pathkeys),
												 position),
								   id)};
		}
	}
	return (Order){NIL, NIL};
}

/* Partitions inherit the means to sort by id only if it exists before they do. */
void
muid_prepare_order(PlannerInfo *root, RelOptInfo *child)
{
	(void) find_order(root, child);
}

static List *
copy_ordered_paths(List *paths, const Order *order)
{
	List *copies = NIL;
	ListCell *cell;

	foreach(cell, paths)
	{
		IndexPath *path = lfirst(cell);

		if (IsA(path, IndexPath) &&
			pathkeys_contained_in(order->by_id, path->path.pathkeys))
		{
			path = memcpy(palloc(sizeof(IndexPath)), path, sizeof(IndexPath));
			path->path.pathkeys = order->by_time;
			copies = lappend(copies, path);
		}
	}
	return copies;
}

static void
offer_order(RelOptInfo *rel, const Order *order)
{
	List *whole = copy_ordered_paths(rel->pathlist, order);
	List *partial = copy_ordered_paths(rel->partial_pathlist, order);
	ListCell *cell;

	foreach(cell, whole)
		add_path(rel, lfirst(cell));
	foreach(cell, partial)
		add_partial_path(rel, lfirst(cell));
}

/* An index condition that stands for its original spares the filter. */
static void
credit_originals(RelOptInfo *rel, List *joins, List *originals)
{
	ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		ListCell *item, *join, *original;

		if (!IsA(lfirst(cell), IndexPath))
			continue;
		foreach(item, lfirst_node(IndexPath, cell)->indexclauses)
		{
			IndexClause *clause = lfirst(item);

			forboth(join, joins, original, originals)
			{
				if (clause->rinfo == lfirst(join) && lfirst(original) != NULL)
					clause->rinfo = lfirst(original);
			}
		}
	}
}

static void
set_conditions(PlannerInfo *root, RelOptInfo *rel, List *conditions)
{
	rel->baserestrictinfo = conditions;
	check_index_predicates(root, rel);
}

static void
update_ancestors(PlannerInfo *root, RelOptInfo *rel, double old_rows)
{
	for (RelOptInfo *up = rel; IS_OTHER_REL(up);)
	{
		up = find_base_rel(root,
						   (int) root->append_rel_array[up->relid]->parent_relid);
		up->rows = clamp_row_est(up->rows + rel->rows - old_rows);
	}
}

/* Passes a table's new estimate on to its paths and its ancestors. */
static void
spread_rows(PlannerInfo *root, RelOptInfo *rel, double old_rows)
{
	ListCell *cell;

	foreach(cell, rel->ppilist)
	{
		ParamPathInfo *info = lfirst(cell);

		info->ppi_rows =
			get_parameterized_baserel_size(root, rel, info->ppi_clauses);
	}
	foreach(cell, rel->pathlist)
	{
		Path *path = lfirst(cell);

		path->rows = path->param_info ? path->param_info->ppi_rows : rel->rows;
	}
	foreach(cell, rel->partial_pathlist)
	{
		Path *path = lfirst(cell);

		if (rel->rows != old_rows)
			path->rows =
				clamp_row_est(rel->rows / Max(path->parallel_workers, 1));
	}
	update_ancestors(root, rel, old_rows);
}

/* Saves looking further at nearly every table that has no muid. */
static bool
indexes_extension_type(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		for (int i = 0; i < index->nkeycolumns; i++)
		{
			if (index->opcintype[i] >= FirstNormalObjectId)
				return true;
		}
	}
	return false;
}

/*
 * Has the planner make index paths once more, while the table seems to have
 * the derived conditions too, and the query to want the order of the ids.
 * Returns whether there was any reason to.
 */
static bool
add_index_paths(PlannerInfo *root, RelOptInfo *rel, const Conditions *conditions)
{
	List *restrictions = rel->baserestrictinfo;
	List *joininfo = rel->joininfo;
	List *query_pathkeys = root->query_pathkeys;
	List *sort_pathkeys = root->sort_pathkeys;
	List *bounds = list_concat(derive_bounds(root, rel), conditions->added);
	List *originals = NIL;
	List *joins = derive_joins(root, rel, &originals);
	Order order = find_order(root, rel);
	ListCell *cell;

	if (bounds == NIL && joins == NIL && order.by_id == NIL)
		return false;

	set_conditions(root, rel, list_concat_copy(restrictions, bounds));
	rel->joininfo = list_concat_copy(joininfo, joins);
	if (order.by_id != NIL)
		root->query_pathkeys = root->sort_pathkeys = order.by_id;
	create_index_paths(root, rel);
	root->query_pathkeys = query_pathkeys;
	root->sort_pathkeys = sort_pathkeys;
	rel->joininfo = joininfo;
	set_conditions(root, rel, restrictions);

	foreach(cell, rel->ppilist)
	{
		ParamPathInfo *info = lfirst(cell);

		info->ppi_clauses = list_difference_ptr(info->ppi_clauses, joins);
	}
	credit_originals(rel, joins, originals);
	if (order.by_id != NIL)
		offer_order(rel, &order);
	return true;
}

static void
plan_table(PlannerInfo *root, RelOptInfo *rel, const Conditions *conditions)
{
	double old_rows = rel->rows;
	bool added =
		indexes_extension_type(rel) && add_index_paths(root, rel, conditions);

	if (conditions->differ)
	{
		/* The time has statistics only if it has an index; the id always has. */
		rel->baserestrictinfo = conditions->on_ids;
		set_baserel_size_estimates(root, rel);
		set_conditions(root, rel,
					   muid_indexes_use_time(rel) ? conditions->originals
												  : conditions->on_ids);
	}
	if (added || conditions->differ)
		spread_rows(root, rel, old_rows);
}

/* A foreign partition is planned anew, as if nothing had been derived. */
static void
plan_foreign_table(PlannerInfo *root, RelOptInfo *rel, Oid relid,
				   List *originals)
{
	double old_rows = rel->rows;

	rel->baserestrictinfo = originals;
	rel->pathlist = rel->partial_pathlist = rel->ppilist = NIL;
	set_foreign_size_estimates(root, rel);
	rel->fdwroutine->GetForeignRelSize(root, rel, relid);
	rel->rows = clamp_row_est(rel->rows);
	rel->tuples = Max(rel->tuples, rel->rows);
	update_ancestors(root, rel, old_rows);
	rel->fdwroutine->GetForeignPaths(root, rel, relid);
}

/* A parent evaluates no conditions, but prunes by them while the query runs. */
static void
plan_partitioned_table(PlannerInfo *root, RelOptInfo *rel,
					   const Conditions *conditions)
{
	ListCell *cell;

	rel->baserestrictinfo =
		list_concat(rel->baserestrictinfo, conditions->added);
	foreach(cell, rel->ppilist)
	{
		ParamPathInfo *info = lfirst(cell);
		List *derived = NIL;
		ListCell *join;

		foreach(join, info->ppi_clauses)
			derived = list_concat(derived, derive_from(root, rel, lfirst(join),
													   DERIVE_FOR_INDEX));
		info->ppi_clauses = list_concat(info->ppi_clauses, derived);
	}
}

void
muid_add_paths(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *rte)
{
	Conditions conditions;

	if (IS_DUMMY_REL(rel) || rte->tablesample != NULL)
		return;
	conditions = sort_conditions(root, rel);
	if (rte->relkind == RELKIND_PARTITIONED_TABLE)
		plan_partitioned_table(root, rel, &conditions);
	else if (rte->inh)
		return;
	else if (rte->relkind != RELKIND_FOREIGN_TABLE)
		plan_table(root, rel, &conditions);
	else if (conditions.differ && list_length(conditions.originals) <
									  list_length(rel->baserestrictinfo))
		plan_foreign_table(root, rel, rte->relid, conditions.originals);
}
