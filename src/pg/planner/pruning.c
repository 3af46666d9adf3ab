/*
 * pruning.c
 *	  Keeping the planner from pruning a default partition that has rows for it.
 *
 * The one change made here: in a table that is partitioned by range and has a
 * default partition, a column of the key is replaced by a placeholder that
 * matches no condition.  Nothing is then pruned by that column, while planning
 * or later, and a partition that is read loses no row.  The other columns still
 * prune, and the indexes still serve.  Each level of a table is judged alone, once
 * the planner has opened it.
 *
 * There are two reasons to do that.
 *
 * First, PostgreSQL notes the default partition in two ways while it prunes: as
 * the gaps between the bounds, or as a flag.  In
 *
 *		id > x AND (id IS NOT NULL AND a = 1 OR id = y)
 *
 * the comparison with x gives gaps and IS NOT NULL may give only the flag, so
 * their intersection has neither.  Comparisons with a key of one column always
 * give the gaps, and IS NULL has no rows in them.  The fault therefore needs IS
 * NOT NULL on the key, or a key of several columns.  If a query on the time has
 * one of those, our conditions or the plans that they allow could set it off.
 *
 * Second, muid_maintain_partitions() moves rows out of the default partition.
 * To an earlier snapshot they are still there, whatever the bounds say.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/transam.h"
#include "catalog/partition.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "partitioning/partbounds.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "pg/partition/moved.h"
#include "pg/planner/planner.h"

/* A column of a partition key, or its time, as conditions would write it. */
typedef struct Key
{
	Oid type;
	Index relid;
	AttrNumber column; /* InvalidAttrNumber if any could be the one */
} Key;

static bool
has_default_range(const RelOptInfo *rel)
{
	return rel->part_scheme->strategy == PARTITION_STRATEGY_RANGE &&
		   rel->boundinfo != NULL &&
		   partition_bound_has_default(rel->boundinfo);
}

/* Mistaking another type of this name for ours would cost only speed. */
static bool
is_id_type(Oid type)
{
	HeapTuple tuple;
	bool is_id;

	if (type < FirstNormalObjectId)
		return false;
	tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type);
	is_id = strcmp(NameStr(((Form_pg_type) GETSTRUCT(tuple))->typname),
				   "muid") == 0;
	ReleaseSysCache(tuple);
	return is_id;
}

static void
hide_key_column(RelOptInfo *rel, int position)
{
	Node *expression = linitial(rel->partexprs[position]);
	CaseTestExpr *placeholder = makeNode(CaseTestExpr);

	placeholder->typeId = exprType(expression);
	placeholder->typeMod = -1;
	rel->partexprs[position] = list_make1(placeholder);
}

static AppendRelInfo *
link_to_parent(const PlannerInfo *root, Index relid)
{
	return root->append_rel_array != NULL ? root->append_rel_array[relid] : NULL;
}

/*
 * All that can become a condition on the table: the query's own, and at each
 * level above it the policies, and the outputs of a branch of UNION ALL.
 */
static List *
sources_of_conditions(const PlannerInfo *root, Index relid)
{
	List *sources = list_make1(root->parse->jointree);

	for (;;)
	{
		AppendRelInfo *link = link_to_parent(root, relid);

		sources = lappend(sources, planner_rt_fetch(relid, root)->securityQuals);
		if (link == NULL)
			return sources;
		sources = lappend(sources, link->translated_vars);
		relid = link->parent_relid;
	}
}

static bool
has_time_conditions(PlannerInfo *root, RelOptInfo *rel)
{
	List *sources = sources_of_conditions(root, rel->relid);

	for (;;)
	{
		if (muid_uses_time((Node *) sources, rel) ||
			list_member_ptr(muid_planning_state(root)->timed_tables, rel))
			return true;
		if (!IS_OTHER_REL(rel))
			return false;
		rel =
			find_base_rel(root,
						  (int) link_to_parent(root, rel->relid)->parent_relid);
	}
}

/* The key in terms of the table that the query names. */
static Key
key_in_query(const PlannerInfo *root, Key key)
{
	AppendRelInfo *link;

	while ((link = link_to_parent(root, key.relid)) != NULL)
	{
		/* A column of UNION ALL can be any expression. */
		if (!OidIsValid(link->parent_reloid))
			return (Key){.type = key.type, .column = InvalidAttrNumber};
		key.column = link->parent_colnos[key.column - 1];
		key.relid = link->parent_relid;
	}
	return key;
}

static bool
may_be_key(Node *expression, const Key *key)
{
	Bitmapset *columns = NULL;

	if (getBaseType(exprType(expression)) != key->type)
		return false;
	if (key->column == InvalidAttrNumber)
		return true;
	pull_varattnos(expression, key->relid, &columns);
	return bms_is_member(key->column - FirstLowInvalidHeapAttributeNumber,
						 columns);
}

/*
 * The planner turns "x = x" into IS NOT NULL.  And IS NULL can still be
 * negated if it is an output of UNION ALL.
 */
static bool
tests_not_null(Node *node, void *context)
{
	const Key *key = context;

	if (node == NULL)
		return false;
	if (IsA(node, NullTest))
	{
		NullTest *test = (NullTest *) node;

		if ((test->nulltesttype == IS_NOT_NULL ||
			 key->column == InvalidAttrNumber) &&
			may_be_key((Node *) test->arg, key))
			return true;
	}
	if (is_opclause(node) && equal(get_leftop(node), get_rightop(node)) &&
		may_be_key(get_leftop(node), key))
		return true;
	return expression_tree_walker(node, tests_not_null, context);
}

/* A partition that is divided again is pruned by its own bounds too. */
static bool
key_is_tested(const PlannerInfo *root, const RelOptInfo *rel, Key key)
{
	Key written = key_in_query(root, key);

	return tests_not_null((Node *) rel->partition_qual, &key) ||
		   tests_not_null((Node *) sources_of_conditions(root, rel->relid),
						  &written);
}

/*
 * A key on the time gets no conditions from us.  But our paths let min() and
 * max() become a scan, for which the planner adds IS NOT NULL, and a join
 * become a loop, which prunes by the join's conditions.
 */
static bool
is_unsafe_key_column(const PlannerInfo *root, const RelOptInfo *rel,
					 int position)
{
	Node *expression = linitial(rel->partexprs[position]);
	Key key = {rel->part_scheme->partopcintype[position], rel->relid,
			   InvalidAttrNumber};
	TimeCall call;

	if (muid_match_time(expression, rel, &call))
		key.column = call.column->varattno;
	else if (IsA(expression, Var) && is_id_type(key.type))
		key.column = ((Var *) expression)->varattno;
	else
		return false;
	return rel->part_scheme->partnatts > 1 || key_is_tested(root, rel, key);
}

/* For a partitioned table or partition, before its conditions are rewritten. */
void
muid_guard_derived_pruning(PlannerInfo *root, RelOptInfo *rel)
{
	/* By the time that its partitions come here, the originals may be gone. */
	if (!IS_OTHER_REL(rel) &&
		muid_uses_time((Node *) sources_of_conditions(root, rel->relid), rel))
	{
		PlanningState *state = muid_planning_state(root);

		state->timed_tables = lappend(state->timed_tables, rel);
	}

	if (!has_default_range(rel))
		return;
	for (int position = 0; position < rel->part_scheme->partnatts; position++)
	{
		if (is_unsafe_key_column(root, rel, position) &&
			has_time_conditions(root, rel))
			hide_key_column(rel, position);
	}
}

/* A transient plan is made again whenever the transaction's oldest snapshot differs. */
void
muid_guard_moved_rows(PlannerInfo *root, RelOptInfo *rel,
					  const RangeTblEntry *rte)
{
	MoveVisibility visibility;

	if (!has_default_range(rel) ||
		!is_id_type(rel->part_scheme->partopcintype[0]))
		return;
	visibility =
		muid_last_move_visibility(get_default_partition_oid(rte->relid));
	if (visibility == MOVE_MAY_BE_UNSEEN)
		hide_key_column(rel, 0);
	if (visibility != MOVE_SEEN_BY_ALL)
		root->glob->transientPlan = true;
}
