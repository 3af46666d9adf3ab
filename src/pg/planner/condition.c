/*
 * condition.c
 *	  Deriving conditions on an id from those on its time.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "access/transam.h"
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
#include "utils/typcache.h"

#include "pg/compat.h"
#include "pg/muid.h"
#include "pg/planner/planner.h"

/*
 * Is the node muid_time() of one of the table's columns?  Every query passes
 * through here, so the catalogs are consulted last.  Only a superuser can give
 * a function a support function, so nobody can pass theirs off as ours.
 */
bool
muid_match_time(Node *node, const RelOptInfo *rel, TimeCall *call)
{
	FuncExpr *func = (FuncExpr *) node;
	Node *column;
	Oid support;
	Oid type;

	if (!IsA(node, FuncExpr) || func->funcid < FirstNormalObjectId ||
		func->funcresulttype != TIMESTAMPTZOID || list_length(func->args) != 1)
		return false;
	column = linitial(func->args);
	if (IsA(column, RelabelType))
		column = (Node *) ((RelabelType *) column)->arg;
	if (!IsA(column, Var) || ((Var *) column)->varno != (int) rel->relid ||
		((Var *) column)->varlevelsup != 0)
		return false;
	support = get_func_support(func->funcid);
	if (!OidIsValid(support) ||
		strcmp(get_func_name(support), "muid_time_support") != 0)
		return false;

	/* A cast takes a domain as it is, but an operator does not. */
	*call = (TimeCall){func->funcid, (Var *) column, (Expr *) column};
	type = getBaseType(call->column->vartype);
	if (type != call->column->vartype)
		call->id = (Expr *) makeRelabelType(call->id, type, -1, InvalidOid,
											COERCE_IMPLICIT_CAST);
	return true;
}

static Oid
btree_family(Oid type)
{
	return lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
}

Oid
muid_id_operator(const TimeCall *call, int strategy)
{
	Oid type = exprType((Node *) call->id);

	return get_opfamily_member(btree_family(type), type, type, (int16) strategy);
}

/* The btree strategy of an operator on times, or 0. */
int
muid_time_strategy(Oid opno)
{
	return get_op_opfamily_strategy(opno, btree_family(TIMESTAMPTZOID));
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

	/* The time is going to be evaluated more or less often than written. */
	if (strategy == 0 || contain_volatile_functions(time) ||
		contain_subplans(time))
		return NIL;
	if (how == DERIVE_EQUIVALENT
			? contain_var_clause(time)
			: bms_overlap(pull_varnos(root, time), rel->relids))
		return NIL;

	if (strategy == BTEqualStrategyNumber)
		return list_make2(derive_end(&call, (Expr *) time, false, true),
						  derive_end(&call, (Expr *) time, true, true));
	return list_make1(
		derive_end(&call, (Expr *) time, strategy < BTEqualStrategyNumber,
				   or_equal || strategy == BTLessEqualStrategyNumber ||
					   strategy == BTGreaterEqualStrategyNumber));
}

/*
 * "id IS NOT NULL", spelled as "id >= the first id".  Minor releases up to
 * 17.10 at least prune a default partition wrongly if the key has that test,
 * an OR, and no plain comparison.  What we derive must not bring that about.
 */
static Expr *
derive_not_null(const TimeCall *call)
{
	return derive_end(call,
					  (Expr *) makeConst(TIMESTAMPTZOID, -1, InvalidOid,
										 sizeof(TimestampTz),
										 TimestampTzGetDatum(DT_NOBEGIN),
										 false, FLOAT8PASSBYVAL),
					  false, true);
}

static NullTest *
make_null_test(const TimeCall *call, NullTestType type)
{
	NullTest *test = makeNode(NullTest);

	test->arg = copyObject(call->id);
	test->nulltesttype = type;
	test->location = -1;
	return test;
}

typedef struct Guarded
{
	const RelOptInfo *rel;
	List *clauses;
} Guarded;

/* For that reason, adds the plain comparison to an OR that implies it. */
static bool
guard_or(Node *node, void *context)
{
	Guarded *guarded = context;
	TimeCall call;

	if (node == NULL)
		return false;
	if (!muid_match_time(node, guarded->rel, &call))
		return expression_tree_walker(node, guard_or, context);
	if (predicate_implied_by(list_make1(make_null_test(&call, IS_NOT_NULL)),
							 guarded->clauses, false))
		guarded->clauses =
			list_append_unique(guarded->clauses, derive_not_null(&call));
	return false;
}

/* AND and OR keep "null is as good as false" true of their arguments. */
static List *
derive_boolean(PlannerInfo *root, const RelOptInfo *rel, BoolExpr *clause,
			   Derivation how)
{
	List *args = NIL;
	bool changed = false;
	Guarded guarded;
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
	if (clause->boolop == AND_EXPR)
		return args;

	guarded = (Guarded){rel, list_make1(make_orclause(args))};
	if (rel->part_scheme != NULL || IS_OTHER_REL(rel))
		(void) guard_or((Node *) clause, &guarded);
	return guarded.clauses;
}

/*
 * Returns the clauses, ANDed, that can stand for a condition of a WHERE, an ON
 * or a policy; or NIL if it has nothing to derive from.
 */
List *
muid_derive(PlannerInfo *root, const RelOptInfo *rel, Expr *clause,
			Derivation how)
{
	TimeCall call;

	if (is_opclause(clause) && list_length(((OpExpr *) clause)->args) == 2)
		return derive_comparison(root, rel, ((OpExpr *) clause)->opno,
								 get_leftop(clause), get_rightop(clause),
								 false, how);
	if (is_andclause(clause) || is_orclause(clause))
		return derive_boolean(root, rel, (BoolExpr *) clause, how);

	/* min() and max() are planned with one of these. */
	if (IsA(clause, NullTest) &&
		muid_match_time((Node *) ((NullTest *) clause)->arg, rel, &call))
	{
		if (((NullTest *) clause)->nulltesttype == IS_NULL)
			return list_make1(make_null_test(&call, IS_NULL));
		if (muid_is_never_null(rel, call.column))
			return list_make1(makeBoolConst(true, false));
		return list_make1(derive_not_null(&call));
	}

	/* Keyset paging: (time, x) > (a, b) implies time >= a. */
	if (IsA(clause, RowCompareExpr) && how == DERIVE_FOR_INDEX)
	{
		RowCompareExpr *row = (RowCompareExpr *) clause;

		return derive_comparison(root, rel, linitial_oid(row->opnos),
								 linitial(row->largs), linitial(row->rargs),
								 true, how);
	}
	return NIL;
}

static bool
uses_time(Node *node, void *rel)
{
	TimeCall call;

	return node != NULL && (muid_match_time(node, rel, &call) ||
							expression_tree_walker(node, uses_time, rel));
}

/* Such an index needs the original conditions, to be matched or proven. */
bool
muid_indexes_use_time(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		if (uses_time((Node *) index->indexprs, index->rel) ||
			uses_time((Node *) index->indpred, index->rel))
			return true;
	}
	return false;
}
