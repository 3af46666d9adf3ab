/*
 * limit.c
 *	  How many rows one inequality on an id selects.
 *
 * This rewrites nothing, and decides only speed.  PostgreSQL's estimators place
 * a value within a histogram bucket only for its own types, so to them every
 * short range of ids is empty.  We place it by its distance from the ends.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "catalog/pg_statistic.h"
#include "optimizer/pathnode.h"
#include "partitioning/partbounds.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"

#include "pg/muid.h"
#include "pg/planner/limit.h"

/* The column that is being estimated. */
typedef struct Column
{
	PlannerInfo *root;
	VariableStatData stats;
	Oid family;
	double null_fraction;
} Column;

/* What the column, on the left, is compared with and how. */
typedef struct Inequality
{
	Oid opno;
	bool lower;
	bool inclusive;
	Node *value; /* a Const, if the planner can tell it */
} Inequality;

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
	Const *value = (Const *) limit->value;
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
is_inequality(int strategy)
{
	return strategy != InvalidStrategy && strategy != BTEqualStrategyNumber;
}

/*
 * Returns false unless the operator is an inequality of muid's btree family,
 * between an expression on the table and something else.
 *
 * Our estimator can be attached to any operator, so it is this test that makes
 * the values ids.  It comes before the operator is turned, since a stranger
 * can have one of ours as its commutator.
 */
bool
muid_read_limit(PlannerInfo *root, Oid family, Oid opno, List *args, int relid,
				IdLimit *limit)
{
	Column column = {.root = root, .family = family};
	Inequality inequality;
	int strategy = get_op_opfamily_strategy(opno, family);
	bool on_left;
	bool is_default;

	if (!is_inequality(strategy) ||
		!get_restriction_variable(root, args, relid, &column.stats,
								  &inequality.value, &on_left))
		return false;
	if (HeapTupleIsValid(column.stats.statsTuple))
		column.null_fraction =
			((Form_pg_statistic) GETSTRUCT(column.stats.statsTuple))->stanullfrac;

	if (!on_left)
		strategy = BTCommuteStrategyNumber(strategy);
	inequality.opno = on_left ? opno : get_commutator(opno);
	inequality.lower = strategy > BTEqualStrategyNumber;
	inequality.inclusive = strategy == BTLessEqualStrategyNumber ||
						   strategy == BTGreaterEqualStrategyNumber;

	limit->column = on_left ? linitial(args) : lsecond(args);
	limit->value = on_left ? lsecond(args) : linitial(args);
	limit->lower = inequality.lower;
	limit->fraction = limit_fraction(&column, &inequality);
	limit->null_fraction = column.null_fraction;
	limit->distinct_values =
		get_variable_numdistinct(&column.stats, &is_default);
	ReleaseVariableStats(column.stats);
	return true;
}
