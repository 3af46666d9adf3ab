/*
 * index.c
 *	  Index paths from conditions that the table does not have.
 *
 * We have the planner make index paths once more, while the table seems to
 * have these too, and the query to want the order of the ids:
 *
 *	- what paths.c has derived from the table's own conditions;
 *	- a bound for each row comparison that begins with the time;
 *	- what can be derived from join conditions.  Those stay as written, for the
 *	  sake of hash and merge joins.
 *
 * Each follows from a condition that the query does have, so an index scan on
 * it finds all rows.  The scan still applies the original as a filter, unless
 * the two are equivalent.
 */
#include "postgres.h"

#include "access/transam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "pg/compat.h"
#include "pg/planner/planner.h"

typedef struct Paths
{
	List *whole;
	List *partial; /* for parallel plans */
} Paths;

/* muid_derive(), from and into RestrictInfos. */
List *
muid_derive_restrictions(PlannerInfo *root, RelOptInfo *rel,
						 RestrictInfo *original, Derivation how)
{
	List *derived = muid_derive(root, rel, original->clause, how);
	ListCell *cell;

	foreach(cell, derived)
		lfirst(cell) = muid_restrictinfo_like(root, lfirst(cell), original);
	return derived;
}

void
muid_set_conditions(PlannerInfo *root, RelOptInfo *rel, List *conditions)
{
	rel->baserestrictinfo = conditions;
	check_index_predicates(root, rel);
}

static bool
is_time_member(PlannerInfo *root pg_attribute_unused(), RelOptInfo *rel,
			   EquivalenceClass *class pg_attribute_unused(),
			   EquivalenceMember *member, void *arg pg_attribute_unused())
{
	TimeCall call;

	return muid_match_time((Node *) member->em_expr, rel, &call);
}

/*
 * Returns derived join conditions.  In step with them, "originals" gets the
 * clause that each is equivalent to, or NULL.
 */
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
		List *derived =
			muid_derive_restrictions(root, rel, original, DERIVE_FOR_INDEX);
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
			result =
				list_concat(result,
							muid_derive_restrictions(root, rel, lfirst(cell),
													 DERIVE_FOR_INDEX));
	}
	return result;
}

/* An index condition that stands for its original spares the filter. */
static void
credit_originals(List *paths, List *joins, List *originals)
{
	ListCell *cell;

	foreach(cell, paths)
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

/* Beside one on the id, an index on its time would seem to narrow the rows. */
static List *
indexes_without_time(const RelOptInfo *rel)
{
	List *indexes = NIL;
	ListCell *cell;

	foreach(cell, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		if (!muid_uses_time((Node *) index->indexprs, rel))
			indexes = lappend(indexes, index);
	}
	return indexes;
}

/*
 * Returns the paths that the table would have with these conditions added and
 * this order wanted.  It keeps its own conditions and paths.
 */
static Paths
imagine_paths(PlannerInfo *root, RelOptInfo *rel, List *bounds, List *joins,
			  List *pathkeys)
{
	Paths own = {rel->pathlist, rel->partial_pathlist};
	List *restrictions = rel->baserestrictinfo;
	List *joininfo = rel->joininfo;
	List *indexlist = rel->indexlist;
	List *query_pathkeys = root->query_pathkeys;
	List *sort_pathkeys = root->sort_pathkeys;
	Paths imagined;
	ListCell *cell;

	rel->pathlist = rel->partial_pathlist = NIL;
	muid_set_conditions(root, rel, list_concat_copy(restrictions, bounds));
	rel->joininfo = list_concat_copy(joininfo, joins);
	rel->indexlist = indexes_without_time(rel);
	if (pathkeys != NIL)
		root->query_pathkeys = root->sort_pathkeys = pathkeys;

	create_index_paths(root, rel);
	imagined = (Paths){rel->pathlist, rel->partial_pathlist};

	root->query_pathkeys = query_pathkeys;
	root->sort_pathkeys = sort_pathkeys;
	rel->indexlist = indexlist;
	rel->joininfo = joininfo;
	muid_set_conditions(root, rel, restrictions);
	rel->pathlist = own.whole;
	rel->partial_pathlist = own.partial;
	foreach(cell, rel->ppilist)
	{
		ParamPathInfo *info = lfirst(cell);

		info->ppi_clauses = list_difference_ptr(info->ppi_clauses, joins);
	}
	return imagined;
}

/* Returns whether there was any reason to try. */
bool
muid_add_index_paths(PlannerInfo *root, RelOptInfo *rel, List *derived)
{
	List *bounds;
	List *joins;
	List *originals = NIL;
	Order order;
	Paths paths;
	ListCell *cell;

	if (!indexes_extension_type(rel))
		return false;
	bounds = list_concat(derive_bounds(root, rel), derived);
	joins = derive_joins(root, rel, &originals);
	order = muid_find_order(root, rel);
	if (bounds == NIL && joins == NIL && order.by_id == NIL)
		return false;

	paths = imagine_paths(root, rel, bounds, joins, order.by_id);
	credit_originals(paths.whole, joins, originals);
	foreach(cell, muid_label_order(root, rel, paths.whole, &order))
		add_path(rel, lfirst(cell));
	foreach(cell, muid_label_order(root, rel, paths.partial, &order))
		add_partial_path(rel, lfirst(cell));
	return true;
}
