/*
 * gin.c
 *	  GIN support, so that an id can be one column of a GIN index.
 *
 * Each row has one entry, its id.  Strategies are numbered as in btree.
 */
#include "postgres.h"

#include "access/stratnum.h"

#include "pg/muid.h"

PG_FUNCTION_INFO_V1(muid_gin_extract_value);
PG_FUNCTION_INFO_V1(muid_gin_extract_query);
PG_FUNCTION_INFO_V1(muid_gin_compare_partial);
PG_FUNCTION_INFO_V1(muid_gin_consistent);

static Datum *
one_entry(Datum id, int32 *count)
{
	Datum *entries = palloc(sizeof(Datum));

	entries[0] = id;
	*count = 1;
	return entries;
}

Datum
muid_gin_extract_value(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(
		one_entry(PG_GETARG_DATUM(0), (int32 *) PG_GETARG_POINTER(1)));
}

/*
 * An inequality is a partial match, which scans upwards from the entry
 * returned here.  For < and <= that is the first id, so the id to compare with
 * travels as extra data.
 */
Datum
muid_gin_extract_query(PG_FUNCTION_ARGS)
{
	Datum start = PG_GETARG_DATUM(0);
	int32 *count = (int32 *) PG_GETARG_POINTER(1);
	StrategyNumber strategy = PG_GETARG_UINT16(2);
	bool **partial = (bool **) PG_GETARG_POINTER(3);
	Pointer **extra = (Pointer **) PG_GETARG_POINTER(4);

	*partial = palloc(sizeof(bool));
	**partial = strategy != BTEqualStrategyNumber;
	*extra = palloc(sizeof(Pointer));
	**extra = PG_GETARG_POINTER(0);

	if (strategy < BTEqualStrategyNumber)
		start = PointerGetDatum(muid_new((MuidFields){0, 0}));
	PG_RETURN_POINTER(one_entry(start, count));
}

/* Zero is a match, below zero skips the entry, and above zero ends the scan. */
Datum
muid_gin_compare_partial(PG_FUNCTION_ARGS)
{
	StrategyNumber strategy = PG_GETARG_UINT16(2);
	int order = muid_compare(PG_GETARG_MUID_P(1), PG_GETARG_MUID_P(3));

	switch (strategy)
	{
		case BTLessStrategyNumber:
			PG_RETURN_INT32(order < 0 ? 0 : 1);
		case BTLessEqualStrategyNumber:
			PG_RETURN_INT32(order <= 0 ? 0 : 1);
		case BTGreaterEqualStrategyNumber:
			PG_RETURN_INT32(order >= 0 ? 0 : -1);
		case BTGreaterStrategyNumber:
			PG_RETURN_INT32(order > 0 ? 0 : -1);
		default:
			elog(ERROR, "unrecognized strategy number: %d", strategy);
	}
}

Datum
muid_gin_consistent(PG_FUNCTION_ARGS)
{
	bool *matched = (bool *) PG_GETARG_POINTER(0);
	bool *recheck = (bool *) PG_GETARG_POINTER(5);

	*recheck = false;
	PG_RETURN_BOOL(matched[0]);
}
