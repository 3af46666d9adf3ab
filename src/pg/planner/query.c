/*
 * query.c
 *	  Rewriting a query's conditions and order, before they are planned.
 *
 * Where nothing can have a use for the original, the derived condition takes
 * its place, and the planner does the rest.  Elsewhere it is added, so that
 * either can prune partitions, and paths.c then keeps one for each table.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_clause.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"

#include "pg/compat.h"
#include "pg/planner/planner.h"

typedef struct Rewrite
{
	PlannerInfo *root;
	RelOptInfo *rel;
	RangeTblEntry *rte;
	bool decided; /* "keep" is worked out only if there is a use for it */
	bool keep;
} Rewrite;

/* Does an index, a partition key or a constraint call the function? */
static bool
is_used_by_tables(Oid function)
{
	Relation depend = table_open(DependRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;
	bool used = false;

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(ProcedureRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(function));
	scan =
		systable_beginscan(depend, DependReferenceIndexId, true, NULL, 2, keys);
	while (!used && HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_depend user = (Form_pg_depend) GETSTRUCT(tuple);

		used = (user->classid == RelationRelationId && user->objsubid == 0) ||
			   user->classid == ConstraintRelationId;
	}
	systable_endscan(scan);
	table_close(depend, AccessShareLock);
	return used;
}

static bool
any_foreign_table(void)
{
	Relation catalog = table_open(ForeignTableRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
	bool found = HeapTupleIsValid(systable_getnext(scan));

	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

/* The last answer, and the function that it is for. */
static Oid checked_function = InvalidOid;
static bool database_needs_time;

static void
forget_answer(Datum arg pg_attribute_unused(), Oid relid pg_attribute_unused())
{
	checked_function = InvalidOid;
}

/* Whatever can change the answer changes some table's cache entry too. */
static bool
needs_original(Oid function)
{
	static bool registered = false;

	if (!registered)
		CacheRegisterRelcacheCallback(forget_answer, (Datum) 0);
	registered = true;
	if (checked_function != function)
	{
		database_needs_time = is_used_by_tables(function) || any_foreign_table();
		checked_function = function;
	}
	return database_needs_time;
}

static bool
find_time(Node *node, void *context)
{
	Rewrite *rewrite = context;
	TimeCall call;

	if (node == NULL)
		return false;
	if (!muid_match_time(node, rewrite->rel, &call))
		return expression_tree_walker(node, find_time, context);
	rewrite->keep = needs_original(call.function);
	return true;
}

/*
 * Might the table or a descendant have a use for the original?  Partitions are
 * not open yet, and opening them all would undo the gain of pruning, so we ask
 * the same of the whole database.  Other inheritance is left to constraints,
 * or to an extension that reads the conditions itself.
 */
static bool
keeps_original(Rewrite *rewrite, Node *original)
{
	if (rewrite->decided)
		return rewrite->keep;
	rewrite->decided = true;
	if (rewrite->rte->relkind == RELKIND_PARTITIONED_TABLE)
		(void) find_time(original, rewrite);
	else
		rewrite->keep = muid_indexes_use_time(rewrite->rel) ||
						has_subclass(rewrite->rte->relid);
	return rewrite->keep;
}

/* As derive_not_null() explains, but for a table partitioned on the time. */
static bool
misleads_pruning(const Rewrite *rewrite, Node *clause)
{
	return rewrite->rel->part_scheme != NULL && IsA(clause, NullTest) &&
		   ((NullTest *) clause)->nulltesttype == IS_NOT_NULL;
}

static List *
rewrite_clauses(Rewrite *rewrite, List *clauses)
{
	List *result = NIL;
	ListCell *cell;

	foreach(cell, clauses)
	{
		List *derived = muid_derive(rewrite->root, rewrite->rel, lfirst(cell),
									DERIVE_EQUIVALENT);

		/* paths.c could not take one of a pair out of a join's conditions. */
		if (derived != NIL && keeps_original(rewrite, lfirst(cell)) &&
			!bms_equal(pull_varnos(rewrite->root, lfirst(cell)),
					   rewrite->rel->relids))
			derived = NIL;

		/* Nothing is copied until something is derived. */
		if (derived == NIL && result == NIL)
			continue;
		if (result == NIL)
			result =
				list_truncate(list_copy(clauses), foreach_current_index(cell));
		if (derived == NIL ||
			(rewrite->keep && !misleads_pruning(rewrite, lfirst(cell))))
			result = lappend(result, lfirst(cell));
		result = list_concat(result, derived);
	}
	return result != NIL ? result : clauses;
}

/*
 * A derived clause stays in the place of its original, and is as strict, so
 * outer joins treat the two alike.
 */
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

/*
 * Sorts by the id where ORDER BY ends with its time, or goes on with the id in
 * the same direction.  That only decides ties that were open.  Unlike a path
 * that is ordered by time, it lets partitions be read one after the other.
 */
static void
rewrite_order(Rewrite *rewrite)
{
	PlannerInfo *root = rewrite->root;
	List *keys = root->parse->sortClause;
	ListCell *cell;

	foreach(cell, keys)
	{
		SortGroupClause *key = lfirst(cell);
		SortGroupClause *next =
			lnext(keys, cell) ? lfirst(lnext(keys, cell)) : NULL;
		Node *time = sort_expression(root, key);
		TimeCall call;
		TargetEntry *entry;
		Oid sortop;

		if (!muid_match_time(time, rewrite->rel, &call))
			continue;
		sortop = muid_id_operator(&call, muid_time_strategy(key->sortop));
		if (!OidIsValid(sortop) || !only_sorts(root) ||
			keeps_original(rewrite, time))
			return;

		if (next != NULL)
		{
			if (next->sortop == sortop && next->nulls_first == key->nulls_first &&
				equal(sort_expression(root, next), call.column))
				root->parse->sortClause =
					list_delete_nth_cell(list_copy(keys),
										 foreach_current_index(cell));
			return;
		}

		entry =
			makeTargetEntry(copyObject(call.id),
							(AttrNumber) (list_length(root->processed_tlist) + 1),
							NULL, true);
		root->processed_tlist = lappend(root->processed_tlist, entry);
		key->tleSortGroupRef = assignSortGroupRef(entry, root->processed_tlist);
		key->eqop = muid_id_operator(&call, BTEqualStrategyNumber);
		key->sortop = sortop;
	}
}

void
muid_rewrite_query(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *rte)
{
	Rewrite rewrite = {.root = root, .rel = rel, .rte = rte};
	ListCell *cell;

	/* A foreign server is sent the original, and plans it for itself. */
	if (rte->relkind == RELKIND_FOREIGN_TABLE)
		return;

	rewrite_join_tree(&rewrite, (Node *) root->parse->jointree);
	foreach(cell, rte->securityQuals)
		lfirst(cell) = rewrite_clauses(&rewrite, lfirst(cell));
	rewrite_order(&rewrite);
}
