/*
 * brin.c
 *	  BRIN's minmax and minmax-multi support, for a domain over muid too.
 *
 * PostgreSQL's functions look up operators by the type of the index's column,
 * and a domain has none.  Its own operator classes avoid that by naming their
 * type as the stored one.  CREATE OPERATOR CLASS drops such a STORAGE clause,
 * so a class that we corrected in the catalog would break again in
 * pg_upgrade.  Instead these functions show PostgreSQL's the column as a
 * muid.  What is stored is the same.
 */
#include "postgres.h"

#include "access/brin_internal.h"
#include "access/brin_tuple.h"
#include "utils/fmgrprotos.h"
#include "utils/rel.h"

PG_FUNCTION_INFO_V1(muid_brin_minmax_add_value);
PG_FUNCTION_INFO_V1(muid_brin_minmax_consistent);
PG_FUNCTION_INFO_V1(muid_brin_minmax_union);
PG_FUNCTION_INFO_V1(muid_brin_minmax_multi_add_value);
PG_FUNCTION_INFO_V1(muid_brin_minmax_multi_consistent);
PG_FUNCTION_INFO_V1(muid_brin_minmax_multi_union);

/* The descriptor belongs to the relation cache, so we change a copy. */
static void
set_column_type(BrinDesc *index, int column, Oid type)
{
	MemoryContext outer = MemoryContextSwitchTo(index->bd_context);
	TupleDesc copy = CreateTupleDescCopy(index->bd_tupdesc);

	MemoryContextSwitchTo(outer);
	TupleDescAttr(copy, column)->atttypid = type;

	/* brin_free_desc() asserts that it is counted, and frees it with the context. */
	copy->tdrefcount = 1;
	index->bd_tupdesc = copy;
}

/* Each function takes the index and a column's summary as its first arguments. */
static Datum
call_on_base_type(PGFunction function, FunctionCallInfo fcinfo)
{
	BrinDesc *index = (BrinDesc *) PG_GETARG_POINTER(0);
	const BrinValues *summary = (const BrinValues *) PG_GETARG_POINTER(1);
	int column = summary->bv_attno - 1;
	Oid base_type = index->bd_index->rd_opcintype[column];

	if (TupleDescAttr(index->bd_tupdesc, column)->atttypid != base_type)
		set_column_type(index, column, base_type);
	return function(fcinfo);
}

Datum
muid_brin_minmax_add_value(PG_FUNCTION_ARGS)
{
	return call_on_base_type(brin_minmax_add_value, fcinfo);
}

Datum
muid_brin_minmax_consistent(PG_FUNCTION_ARGS)
{
	return call_on_base_type(brin_minmax_consistent, fcinfo);
}

Datum
muid_brin_minmax_union(PG_FUNCTION_ARGS)
{
	return call_on_base_type(brin_minmax_union, fcinfo);
}

Datum
muid_brin_minmax_multi_add_value(PG_FUNCTION_ARGS)
{
	return call_on_base_type(brin_minmax_multi_add_value, fcinfo);
}

Datum
muid_brin_minmax_multi_consistent(PG_FUNCTION_ARGS)
{
	return call_on_base_type(brin_minmax_multi_consistent, fcinfo);
}

Datum
muid_brin_minmax_multi_union(PG_FUNCTION_ARGS)
{
	return call_on_base_type(brin_minmax_multi_union, fcinfo);
}
