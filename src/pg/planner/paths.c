/*
 * paths.c
 *	  Adding to a table's paths what rewriting the query could not give.
 *
 * A table's conditions can still have originals: those that query.c left or
 * paired, and those that came later, as through UNION ALL.  We make two lists of
 * them, which both have the rows that the query asks for:
 *
 *		originals		each original, without what was derived from it
 *		on_ids			what is derived from each original, without that original
 *
 * The table gets index paths for both, is estimated by on_ids, and is left with
 * one of the lists as its filter.  A partitioned table evaluates nothing, and
 * gets all conditions, to prune by.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "foreign/fdwapi.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "pg/planner/planner.h"

/* Lists of RestrictInfos.  All are NIL if there is nothing to derive from. */
typedef struct Conditions
{
	List *originals;
	List *on_ids;
	List *added;	/* those of on_ids that the table does not have yet */
	bool has_pairs; /* it does have others */
} Conditions;

/*
 * The position of a derived clause among the table's conditions, or -1.  It
 * nearly always follows its original, so starting there keeps this linear.
 */
static int
find_derived(List *conditions, int original, const RestrictInfo *derived)
{
	for (int distance = 1; distance < list_length(conditions); distance++)
	{
		int position = (original + distance) % list_length(conditions);
		RestrictInfo *condition = list_nth(conditions, position);

		if (condition->security_level == derived->security_level &&
			equal(condition->clause, derived->clause))
			return position;
	}
	return -1;
}

static List *
all_except(List *conditions, const Bitmapset *positions)
{
	List *result = NIL;
	ListCell *cell;

	foreach(cell, conditions)
	{
		if (!bms_is_member(foreach_current_index(cell), positions))
			result = lappend(result, lfirst(cell));
	}
	return result;
}

static Conditions
classify_conditions(PlannerInfo *root, RelOptInfo *rel, const RangeTblEntry *rte)
{
	List *all = rel->baserestrictinfo;
	bool may_have_pairs = rte->inh || IS_OTHER_REL(rel);
	Bitmapset *original_positions = NULL;
	Bitmapset *derived_positions = NULL;
	Conditions result = {0};
	ListCell *cell;

	foreach(cell, all)
	{
		int original = foreach_current_index(cell);
		ListCell *part;

		foreach(part, muid_derive_restrictions(root, rel, lfirst(cell),
											   DERIVE_EQUIVALENT))
		{
			int position =
				may_have_pairs ? find_derived(all, original, lfirst(part)) : -1;

			original_positions = bms_add_member(original_positions, original);
			if (position >= 0)
				derived_positions = bms_add_member(derived_positions, position);
			else
				result.added = lappend(result.added, lfirst(part));
		}
	}
	if (original_positions == NULL)
		return result;

	result.originals = all_except(all, derived_positions);
	result.on_ids =
		list_concat(all_except(all, original_positions), result.added);
	result.has_pairs = derived_positions != NULL;
	return result;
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

static bool
has_partial_index(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->indexlist)
	{
		if (lfirst_node(IndexOptInfo, cell)->indpred != NIL)
			return true;
	}
	return false;
}

/*
 * An index-only scan of a partial index need not have the columns of a
 * condition that its predicate implies.  The planner may not see that of the
 * derived one, so such a table gets no filter that its paths were made without.
 */
static void
choose_filter(PlannerInfo *root, RelOptInfo *rel, const Conditions *conditions)
{
	bool indexes_use_time = muid_indexes_use_time(rel);

	if (indexes_use_time || (conditions->added != NIL && has_partial_index(rel)))
		muid_set_conditions(root, rel, conditions->originals);
	else
		muid_set_conditions(root, rel, conditions->on_ids);

	/* The derived half of a pair has stood in the way of such a scan. */
	if (indexes_use_time && conditions->has_pairs)
		create_index_paths(root, rel);
}

static void
plan_table(PlannerInfo *root, RelOptInfo *rel, const Conditions *conditions)
{
	double old_rows = rel->rows;
	bool has_new_paths = muid_add_index_paths(root, rel, conditions->added);

	if (conditions->originals != NIL)
	{
		/* The time has statistics only if it has an index; the id always has. */
		rel->baserestrictinfo = conditions->on_ids;
		set_baserel_size_estimates(root, rel);
		choose_filter(root, rel, conditions);
	}
	if (has_new_paths || conditions->originals != NIL)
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

/* These conditions prune while the query runs. */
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
			derived =
				list_concat(derived,
							muid_derive_restrictions(root, rel, lfirst(join),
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
	if (rte->inh && rte->relkind != RELKIND_PARTITIONED_TABLE)
		return;

	conditions = classify_conditions(root, rel, rte);
	if (rte->relkind == RELKIND_PARTITIONED_TABLE)
		plan_partitioned_table(root, rel, &conditions);
	else if (rte->relkind != RELKIND_FOREIGN_TABLE)
		plan_table(root, rel, &conditions);
	else if (conditions.has_pairs)
		plan_foreign_table(root, rel, rte->relid, conditions.originals);
}
