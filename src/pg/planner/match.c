/*
 * match.c
 *	  Recognizing muid_time(id), and the operators on times and on ids.
 *
 * This rewrites nothing.  It takes exactly one shape: the extension's own
 * muid_time(), of a column of the table at hand that is a muid or a domain
 * over it.  id::timestamptz is the same call.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/compat.h"
#include "pg/planner/planner.h"

typedef struct TimeSearch
{
	const RelOptInfo *rel;
	TimeCall *call;
} TimeSearch;

/* Every query passes through here, so the catalogs are consulted last. */
bool
muid_match_time(Node *node, const RelOptInfo *rel, TimeCall *call)
{
	FuncExpr *func = (FuncExpr *) node;
	Node *argument;
	Var *column;
	Oid type;

	if (!IsA(node, FuncExpr) || func->funcid < FirstNormalObjectId ||
		func->funcresulttype != TIMESTAMPTZOID || list_length(func->args) != 1)
		return false;
	argument = linitial(func->args);
	if (IsA(argument, RelabelType))
		argument = (Node *) ((RelabelType *) argument)->arg;
	if (!IsA(argument, Var))
		return false;
	column = (Var *) argument;
	if (column->varno != (int) rel->relid || column->varlevelsup != 0)
		return false;
	type = getBaseType(column->vartype);
	if (!muid_is_time_function(func->funcid, type))
		return false;

	/* A cast takes a domain as it is, but an operator does not. */
	*call = (TimeCall){func->funcid, column, (Expr *) column};
	if (type != column->vartype)
		call->id = (Expr *) makeRelabelType(call->id, type, -1, InvalidOid,
											COERCE_IMPLICIT_CAST);
	return true;
}

static bool
find_time_walker(Node *node, void *context)
{
	TimeSearch *search = context;

	if (node == NULL)
		return false;
	return muid_match_time(node, search->rel, search->call) ||
		   expression_tree_walker(node, find_time_walker, context);
}

/* Finds the first call anywhere in an expression, a list or a join tree. */
bool
muid_find_time(Node *node, const RelOptInfo *rel, TimeCall *call)
{
	TimeSearch search = {rel, call};

	return find_time_walker(node, &search);
}

bool
muid_uses_time(Node *node, const RelOptInfo *rel)
{
	TimeCall call;

	return muid_find_time(node, rel, &call);
}

Oid
muid_btree_family(Oid type)
{
	return lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
}

Oid
muid_id_operator(const TimeCall *call, int strategy)
{
	Oid type = exprType((Node *) call->id);

	return get_opfamily_member(muid_btree_family(type), type, type,
							   (int16) strategy);
}

/* The btree strategy of an operator on times, or 0. */
int
muid_time_strategy(Oid opno)
{
	return get_op_opfamily_strategy(opno, muid_btree_family(TIMESTAMPTZOID));
}
