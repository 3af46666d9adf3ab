/*
 * condition.c
 *	  Deriving conditions on an id from those on its time.
 *
 * With T for muid_time(id), and t for a timestamptz, timestamp or date:
 *
 *		T > t, T >= t		id >= the first id whose time qualifies
 *		T < t, T <= t		id <= the last id whose time qualifies
 *		T = t				both, as for T >= t AND T <= t
 *		T IS NULL			id IS NULL
 *		T IS NOT NULL		id >= the first id there is
 *
 * t may stand on either side.  It has no volatile function and no subplan, as
 * it is going to be evaluated more or less often than written.
 *
 * The time never falls as the id rises, so each right side is true of just
 * the ids that its left side is true of.  Where the left is false, the right
 * may be null.  In a WHERE, an ON or a policy that is as good as false, and
 * AND and OR keep it so.  We go down through those two, and through nothing
 * else.
 *
 * For an index only, since it lets more rows through:
 *
 *		(T, x) > (t, y)		as T >= t, and likewise for the other inequalities
 *
 * Nothing is derived that the user may not execute.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "pg/compat.h"
#include "pg/muid.h"
#include "pg/planner/planner.h"

/*
 * The executor checks the functions in the plan, not those in the query.  The
 * user must neither be refused ours, nor get round a refusal of muid_time().
 */
static List *
if_permitted(PlannerInfo *root, const TimeCall *call, List *derived)
{
	ListCell *cell;

	if (!muid_may_call(root, call->function))
		return NIL;
	foreach(cell, derived)
	{
		Node *bound;

		if (!is_opclause(lfirst(cell)))
			continue;
		if (!muid_may_call(root, lfirst_node(OpExpr, cell)->opfuncid))
			return NIL;
		bound = get_rightop(lfirst(cell));
		if (is_funcclause(bound) &&
			!muid_may_call(root, ((FuncExpr *) bound)->funcid))
			return NIL;
	}
	return derived;
}

static Expr *
compare_id(const TimeCall *call, int strategy, Expr *bound)
{
	Expr *clause =
		make_opclause(muid_id_operator(call, strategy), BOOLOID, false,
					  copyObject(call->id), bound, InvalidOid, InvalidOid);

	set_opfuncid((OpExpr *) clause);
	return clause;
}

/*
 * One end of a range: "id >= the first id that qualifies", or "id <= the
 * last".  muid_min() and muid_max() would not do, as they saturate and so let
 * the first or last id through where none qualifies.  muid_time_bound() is
 * null there, which in a condition outside NOT is as good as false.
 */
static Expr *
derive_end(const TimeCall *call, Expr *time, bool upper, bool inclusive)
{
	Oid type = exprType((Node *) call->id);
	Oid arguments[] = {getBaseType(exprType((Node *) time)), BOOLOID, BOOLOID};
	Const *constant = (Const *) time;
	int strategy =
		upper ? BTLessEqualStrategyNumber : BTGreaterEqualStrategyNumber;
	Oid function;

	if (IsA(time, Const) && arguments[0] == TIMESTAMPTZOID &&
		!constant->constisnull)
	{
		MuidFields bound;

		if (!muid_exact_bound(DatumGetTimestampTz(constant->constvalue), upper,
							  inclusive, &bound))
		{
			/* Below the first id, or above the last. */
			bound = muid_time_bound(upper ? DT_NOBEGIN : DT_NOEND, false);
			strategy = upper ? BTLessStrategyNumber : BTGreaterStrategyNumber;
		}
		return compare_id(call, strategy,
						  (Expr *) makeConst(type, -1, InvalidOid, MUID_LEN,
											 PointerGetDatum(muid_new(bound)),
											 false, false));
	}

	function =
		GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid,
						CStringGetDatum("muid_time_bound"),
						PointerGetDatum(
							buildoidvector(arguments, lengthof(arguments))),
						ObjectIdGetDatum(get_func_namespace(call->function)));
	if (!OidIsValid(function))
		elog(ERROR, "could not find function muid_time_bound() for type %u",
			 arguments[0]);
	return compare_id(call, strategy,
					  (Expr *) makeFuncExpr(function, type,
											list_make3(copyObject(time),
													   makeBoolConst(upper, false),
													   makeBoolConst(inclusive,
																	 false)),
											InvalidOid, InvalidOid,
											COERCE_EXPLICIT_CALL));
}

static List *
derive_range(const TimeCall *call, int strategy, Expr *time, bool or_equal)
{
	bool upper = strategy < BTEqualStrategyNumber;
	bool inclusive = or_equal || strategy == BTLessEqualStrategyNumber ||
					 strategy == BTGreaterEqualStrategyNumber;

	if (strategy == BTEqualStrategyNumber)
		return list_make2(derive_end(call, time, false, true),
						  derive_end(call, time, true, true));
	return list_make1(derive_end(call, time, upper, inclusive));
}

static List *
derive_comparison(PlannerInfo *root, const RelOptInfo *rel, Oid opno,
				  Node *left, Node *right, bool or_equal, Derivation how)
{
	TimeCall call;
	Node *time = right;
	int strategy;

	if (!muid_match_time(left, rel, &call))
	{
		if (!muid_match_time(right, rel, &call))
			return NIL;
		time = left;
		opno = get_commutator(opno);
	}
	strategy = muid_time_strategy(opno);
	if (strategy == InvalidStrategy || contain_volatile_functions(time) ||
		contain_subplans(time))
		return NIL;
	if (how == DERIVE_EQUIVALENT
			? contain_var_clause(time)
			: bms_overlap(pull_varnos(root, time), rel->relids))
		return NIL;

	return if_permitted(root, &call,
						derive_range(&call, strategy, (Expr *) time, or_equal));
}

/*
 * min() and max() are planned with IS NOT NULL.  We spell it as a comparison,
 * because that test of an id keeps partitions from being pruned; see pruning.c.
 */
static Expr *
derive_null_test(const RelOptInfo *rel, const TimeCall *call, NullTestType type)
{
	Const *earliest;

	if (type == IS_NULL)
	{
		NullTest *test = makeNode(NullTest);

		test->arg = copyObject(call->id);
		test->nulltesttype = IS_NULL;
		test->location = -1;
		return (Expr *) test;
	}
	if (muid_is_never_null(rel, call->column))
		return (Expr *) makeBoolConst(true, false);

	earliest =
		makeConst(TIMESTAMPTZOID, -1, InvalidOid, sizeof(TimestampTz),
				  TimestampTzGetDatum(DT_NOBEGIN), false, FLOAT8PASSBYVAL);
	return derive_end(call, (Expr *) earliest, false, true);
}

static List *
derive_boolean(PlannerInfo *root, const RelOptInfo *rel, BoolExpr *clause,
			   Derivation how)
{
	List *args = NIL;
	bool changed = false;
	ListCell *cell;

	check_stack_depth();
	foreach(cell, clause->args)
	{
		List *derived = muid_derive(root, rel, lfirst(cell), how);

		changed |= derived != NIL;
		if (derived == NIL)
			args = lappend(args, lfirst(cell));
		else if (clause->boolop == AND_EXPR)
			args = list_concat(args, derived);
		else
			args = lappend(args, make_ands_explicit(derived));
	}
	if (!changed)
		return NIL;
	return clause->boolop == AND_EXPR ? args : list_make1(make_orclause(args));
}

/*
 * Returns the clauses, ANDed, that can stand for a condition of a WHERE, an ON
 * or a policy; or NIL if it has nothing to derive from.
 */
List *
muid_derive(PlannerInfo *root, const RelOptInfo *rel, Expr *clause,
			Derivation how)
{
	if (is_opclause(clause) && list_length(((OpExpr *) clause)->args) == 2)
		return derive_comparison(root, rel, ((OpExpr *) clause)->opno,
								 get_leftop(clause), get_rightop(clause),
								 false, how);
	if (is_andclause(clause) || is_orclause(clause))
		return derive_boolean(root, rel, (BoolExpr *) clause, how);

	if (IsA(clause, NullTest))
	{
		NullTest *test = (NullTest *) clause;
		TimeCall call;
		Expr *derived;

		if (!muid_match_time((Node *) test->arg, rel, &call))
			return NIL;
		derived = derive_null_test(rel, &call, test->nulltesttype);
		return if_permitted(root, &call, list_make1(derived));
	}

	if (IsA(clause, RowCompareExpr) && how == DERIVE_FOR_INDEX)
	{
		RowCompareExpr *row = (RowCompareExpr *) clause;

		return derive_comparison(root, rel, linitial_oid(row->opnos),
								 linitial(row->largs), linitial(row->rargs),
								 true, how);
	}
	return NIL;
}
