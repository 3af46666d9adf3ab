/*
 * estimate.c
 *	  How many rows an inequality on an id selects.
 *
 * PostgreSQL's estimators place a value within a histogram bucket only for its
 * own types, so to them every short range of ids is empty.  But only for those
 * estimators does it combine a lower and an upper bound, so we do both jobs.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/pg_statistic.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "partitioning/partbounds.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "pg/muid.h"

PG_FUNCTION_INFO_V1(muid_inequality_sel);

/* The column that is being estimated. */
typedef struct Column
{
	PlannerInfo *root;
	VariableStatData stats;
	Node *expression; /* as it stands in the clause */
	Oid family;
	double null_fraction;
} Column;

/* A clause, turned so that the column is on its left. */
typedef struct Inequality
{
	Oid opno;
	bool lower;
	bool inclusive;
	Node *value;
} Inequality;

/* The tightest limits so far. */
typedef struct Range
{
	double fraction[2]; /* that the upper and the lower limit let through */
	const Inequality *limit[2];
} Range;

/* The histogram bounds next to a value. */
typedef struct Bucket
{
	FmgrInfo compare;
	bool lower;
	bool found[2];
	Muid ends[2];
} Bucket;

/*
 * Stands in for the operator in PostgreSQL's binary search of the histogram.
 * The last bound compared on either side is an end of the value's bucket. That
 * way we get the true ends of the column too, which the search reads from an
 * index where the histogram's may be out of date.
 */
static Datum
watch_search(PG_FUNCTION_ARGS)
{
	Bucket *bucket = fcinfo->flinfo->fn_extra;
	Datum result =
		FunctionCall2(&bucket->compare, PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
	bool above = DatumGetBool(result) == bucket->lower;

	bucket->found[above] = true;
	bucket->ends[above] = *PG_GETARG_MUID_P(0);
	return result;
}

/* get_attstatsslot() would take the whole histogram apart again. */
static int
count_buckets(const Column *column)
{
	HeapTuple tuple = column->stats.statsTuple;
	const int16 *kinds = &((Form_pg_statistic) GETSTRUCT(tuple))->stakind1;
	AttrNumber slot = 0;
	bool isnull;

	while (kinds[slot] != STATISTIC_KIND_HISTOGRAM)
		slot++;
	return ARR_DIMS(DatumGetArrayTypeP(
			   SysCacheGetAttr(STATRELATTINH, tuple,
							   (AttrNumber) (Anum_pg_statistic_stavalues1 + slot),
							   &isnull)))[0] -
		   1;
}

/*
 * If the column is the key of a range partition, is the value in a later
 * partition (1) or an earlier one (-1)?  With a time like now(), none is pruned
 * before the query runs, and this saves reading an end of each one's index.
 */
static int
partition_side(const Column *column, Datum value)
{
	RelOptInfo *rel = column->stats.rel;
	AppendRelInfo *link;
	RelOptInfo *parent;
	PartitionScheme scheme;
	Var *key;
	bool is_equal;
	int holder;
	int own = 0;

	if (rel->reloptkind != RELOPT_OTHER_MEMBER_REL)
		return 0;
	link = column->root->append_rel_array[rel->relid];
	parent = find_base_rel(column->root, (int) link->parent_relid);
	scheme = parent->part_scheme;
	if (scheme == NULL || scheme->strategy != PARTITION_STRATEGY_RANGE ||
		scheme->partnatts != 1 || scheme->partopfamily[0] != column->family)
		return 0;
	key = linitial(parent->partexprs[0]);
	if (!IsA(key, Var) ||
		!equal(list_nth(link->translated_vars, key->varattno - 1),
			   column->stats.var))
		return 0;

	holder =
		parent->boundinfo
			->indexes[1 + partition_range_datum_bsearch(scheme->partsupfunc,
														scheme->partcollation,
														parent->boundinfo, 1,
														&value, &is_equal)];
	while (parent->part_rels[own] != rel)
		own++;
	if (holder < 0 || own == parent->boundinfo->default_index)
		return 0;
	return (holder > own) - (holder < own);
}

static bool
is_first_id(const Const *value)
{
	MuidFields fields = muid_unpack(DatumGetMuidP(value->constvalue));

	return fields.timestamp == 0 && fields.discriminator == 0;
}

/* As scalarineqsel(), but for the place within the bucket. */
static double
limit_fraction(Column *column, const Inequality *limit)
{
	Const *value =
		(Const *) estimate_expression_value(column->root, limit->value);
	Bucket bucket = {.lower = limit->lower};
	FmgrInfo watcher;
	double common, matching, fraction;
	int side;

	if (IsA(value, Const) && value->constisnull)
		return 0;

	/* How "IS NOT NULL" is derived; not worth a look at an index. */
	if (IsA(value, Const) && limit->lower && limit->inclusive &&
		is_first_id(value))
		return 1 - column->null_fraction;
	if (IsA(value, Const) &&
		(side = partition_side(column, value->constvalue)) != 0)
		return (side < 0) == limit->lower;
	if (!IsA(value, Const) || !HeapTupleIsValid(column->stats.statsTuple))
		return DEFAULT_INEQ_SEL;

	fmgr_info(get_opcode(limit->opno), &bucket.compare);
	matching = mcv_selectivity(&column->stats, &bucket.compare, InvalidOid,
							   value->constvalue, true, &common);

	watcher = bucket.compare;
	watcher.fn_addr = watch_search;
	watcher.fn_extra = &bucket;
	fraction = ineq_histogram_selectivity(column->root, &column->stats,
										  limit->opno, &watcher, limit->lower,
										  limit->inclusive, InvalidOid,
										  value->constvalue, value->consttype);
	if (fraction < 0)
		fraction = 0.5;
	else if (bucket.found[0] && bucket.found[1] &&
			 muid_compare(&bucket.ends[0], &bucket.ends[1]) < 0)
	{
		/* It has assumed the middle. */
		double place =
			muid_distance(&bucket.ends[0], DatumGetMuidP(value->constvalue)) /
			muid_distance(&bucket.ends[0], &bucket.ends[1]);

		fraction +=
			(limit->lower ? 0.5 - place : place - 0.5) / count_buckets(column);
		CLAMP_PROBABILITY(fraction);
	}
	return matching + (1 - column->null_fraction - common) * fraction;
}

static bool
read_limit(const Column *column, Oid opno, List *args, Inequality *limit)
{
	bool on_left = equal(linitial(args), column->expression);
	int strategy;

	if (list_length(args) != 2 ||
		!(on_left || equal(lsecond(args), column->expression)))
		return false;
	limit->opno = on_left ? opno : get_commutator(opno);
	limit->value = on_left ? lsecond(args) : linitial(args);
	strategy = get_op_opfamily_strategy(limit->opno, column->family);
	limit->lower = strategy > BTEqualStrategyNumber;
	limit->inclusive = strategy == BTLessEqualStrategyNumber ||
					   strategy == BTGreaterEqualStrategyNumber;
	return strategy != InvalidStrategy && strategy != BTEqualStrategyNumber;
}

static Node *
bare_clause(Node *node)
{
	return IsA(node, RestrictInfo) ? (Node *) ((RestrictInfo *) node)->clause
								   : node;
}

/* The list of ANDed clauses, at any depth, in which one has these arguments. */
static List *
find_siblings(List *clauses, bool anded, const List *args)
{
	ListCell *cell;

	foreach(cell, clauses)
	{
		Node *clause = bare_clause(lfirst(cell));
		List *found;

		if (anded && is_opclause(clause) && ((OpExpr *) clause)->args == args)
			return clauses;
		if (IsA(clause, BoolExpr) &&
			(found = find_siblings(((BoolExpr *) clause)->args,
								   is_andclause(clause), args)) != NIL)
			return found;
	}
	return NIL;
}

static List *
siblings_of(const Column *column, const List *args)
{
	RelOptInfo *rel = column->stats.rel;
	List *found = find_siblings(rel->baserestrictinfo, true, args);
	Node *having = column->root->parse->havingQual;
	ListCell *cell;

	if (found == NIL)
		found = find_siblings(rel->joininfo, true, args);
	if (found == NIL && having != NULL && IsA(having, List))
		found = find_siblings((List *) having, true, args);
	foreach(cell, rel->indexlist)
	{
		if (found == NIL)
			found = find_siblings(lfirst_node(IndexOptInfo, cell)->indpred,
								  true, args);
	}
	return found;
}

/* Are these the bounds of one time, as an equality on the time is planned? */
static bool
is_instant(const Node *upper, const Node *lower)
{
	return IsA(upper, FuncExpr) && IsA(lower, FuncExpr) &&
		   ((const FuncExpr *) upper)->args != NIL &&
		   ((const FuncExpr *) lower)->args != NIL &&
		   equal(linitial(((const FuncExpr *) upper)->args),
				 linitial(((const FuncExpr *) lower)->args)) &&
		   ((const FuncExpr *) upper)->funcid ==
			   ((const FuncExpr *) lower)->funcid &&
		   strcmp(get_func_name(((const FuncExpr *) upper)->funcid),
				  "muid_time_bound") == 0;
}

static void
narrow(Range *range, const Inequality *limit, double fraction)
{
	if (range->limit[limit->lower] == NULL ||
		fraction < range->fraction[limit->lower])
	{
		range->fraction[limit->lower] = fraction;
		range->limit[limit->lower] = limit;
	}
}

/* As clauselist_selectivity() combines the limits on one of its own types. */
static double
range_fraction(Column *column, const Range *range)
{
	double fraction;
	bool is_default;

	if (range->limit[0] == NULL || range->limit[1] == NULL)
		return Min(range->fraction[0], range->fraction[1]);
	if (range->fraction[0] == DEFAULT_INEQ_SEL ||
		range->fraction[1] == DEFAULT_INEQ_SEL)
	{
		if (is_instant(range->limit[0]->value, range->limit[1]->value))
			return (1 - column->null_fraction) /
				   get_variable_numdistinct(&column->stats, &is_default);
		if (contain_var_clause(range->limit[0]->value) ||
			contain_var_clause(range->limit[1]->value))
			return range->fraction[0] * range->fraction[1];
		return DEFAULT_RANGE_INEQ_SEL;
	}

	/* Both fractions leave out the nulls. */
	fraction =
		range->fraction[0] + range->fraction[1] - 1 + column->null_fraction;
	if (fraction < -0.01)
		return DEFAULT_RANGE_INEQ_SEL;
	return Max(fraction, 1e-10);
}

/*
 * The planner multiplies our answers.  So the answer for a clause is the share
 * that it lets through of the rows that the earlier limits on its column have
 * left, and the product is the fraction in their range.
 */
Datum
muid_inequality_sel(PG_FUNCTION_ARGS)
{
	Column column = {.root = (PlannerInfo *) PG_GETARG_POINTER(0)};
	List *args = (List *) PG_GETARG_POINTER(2);
	Range range = {{1, 1}, {NULL, NULL}};
	Node *other;
	bool on_left;
	Inequality own;
	double before, result;
	ListCell *cell;

	if (!get_restriction_variable(column.root, args, PG_GETARG_INT32(3),
								  &column.stats, &other, &on_left))
		PG_RETURN_FLOAT8(DEFAULT_INEQ_SEL);
	column.expression = on_left ? linitial(args) : lsecond(args);
	column.family =
		lookup_type_cache(exprType(column.expression), TYPECACHE_BTREE_OPFAMILY)
			->btree_opf;
	if (HeapTupleIsValid(column.stats.statsTuple))
		column.null_fraction =
			((Form_pg_statistic) GETSTRUCT(column.stats.statsTuple))->stanullfrac;
	if (!read_limit(&column, PG_GETARG_OID(1), args, &own))
		elog(ERROR, "operator %u is not an inequality on muid",
			 PG_GETARG_OID(1));
	if (IsA(other, Const))
		own.value = other;

	foreach(cell, siblings_of(&column, args))
	{
		OpExpr *clause = (OpExpr *) bare_clause(lfirst(cell));
		Inequality limit;
		double fraction;

		if (!is_opclause(clause))
			continue;
		if (clause->args == args)
			break;
		if (!read_limit(&column, clause->opno, clause->args, &limit))
			continue;

		/* Our answer for the first was its own fraction, and may be at hand. */
		fraction = -1;
		if (range.limit[0] == NULL && range.limit[1] == NULL &&
			IsA(lfirst(cell), RestrictInfo))
			fraction = lfirst_node(RestrictInfo, cell)->norm_selec;
		narrow(&range,
			   memcpy(palloc(sizeof(Inequality)), &limit, sizeof(Inequality)),
			   fraction >= 0 && !contain_var_clause(limit.value)
				   ? fraction
				   : limit_fraction(&column, &limit));
	}
	before = range_fraction(&column, &range);
	narrow(&range, &own, limit_fraction(&column, &own));
	result = before > 0 ? range_fraction(&column, &range) / before : 1;
	ReleaseVariableStats(column.stats);

	CLAMP_PROBABILITY(result);
	PG_RETURN_FLOAT8(result);
}
