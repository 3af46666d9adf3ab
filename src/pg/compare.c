/*
 * compare.c
 *	  Operators, min and max, and support for btree, hash and BRIN.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/sortsupport.h"

#include "pg/muid.h"

PG_FUNCTION_INFO_V1(muid_eq);
PG_FUNCTION_INFO_V1(muid_ne);
PG_FUNCTION_INFO_V1(muid_lt);
PG_FUNCTION_INFO_V1(muid_le);
PG_FUNCTION_INFO_V1(muid_gt);
PG_FUNCTION_INFO_V1(muid_ge);
PG_FUNCTION_INFO_V1(muid_cmp);
PG_FUNCTION_INFO_V1(muid_smaller);
PG_FUNCTION_INFO_V1(muid_larger);
PG_FUNCTION_INFO_V1(muid_sortsupport);
PG_FUNCTION_INFO_V1(muid_hash);
PG_FUNCTION_INFO_V1(muid_hash_extended);
PG_FUNCTION_INFO_V1(muid_brin_distance);

static inline int
compare_args(FunctionCallInfo fcinfo)
{
	return muid_compare(PG_GETARG_MUID_P(0), PG_GETARG_MUID_P(1));
}

Datum
muid_eq(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(muid_equal(PG_GETARG_MUID_P(0), PG_GETARG_MUID_P(1)));
}

Datum
muid_ne(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(!muid_equal(PG_GETARG_MUID_P(0), PG_GETARG_MUID_P(1)));
}

Datum
muid_lt(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_args(fcinfo) < 0);
}

Datum
muid_le(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_args(fcinfo) <= 0);
}

Datum
muid_gt(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_args(fcinfo) > 0);
}

Datum
muid_ge(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_args(fcinfo) >= 0);
}

Datum
muid_cmp(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(compare_args(fcinfo));
}

Datum
muid_smaller(PG_FUNCTION_ARGS)
{
	PG_RETURN_DATUM(PG_GETARG_DATUM(compare_args(fcinfo) <= 0 ? 0 : 1));
}

Datum
muid_larger(PG_FUNCTION_ARGS)
{
	PG_RETURN_DATUM(PG_GETARG_DATUM(compare_args(fcinfo) >= 0 ? 0 : 1));
}

static int
sort_compare(Datum x, Datum y, SortSupport ssup pg_attribute_unused())
{
	return muid_compare(DatumGetMuidP(x), DatumGetMuidP(y));
}

/* The abbreviated key is as much of the timestamp as a Datum holds. */
static Datum
sort_abbreviate(Datum original, SortSupport ssup pg_attribute_unused())
{
	return (Datum) (muid_timestamp(DatumGetMuidP(original)) >>
					(64 - sizeof(Datum) * BITS_PER_BYTE));
}

/*
 * Other types estimate the number of distinct keys, to stop abbreviating when
 * it does not pay.  Here the key is a single load, and a useless one costs one
 * integer comparison, so the estimate would cost more than it could save.
 */
static bool
sort_never_abort(int count pg_attribute_unused(),
				 SortSupport ssup pg_attribute_unused())
{
	return false;
}

/* Serves GiST builds too: a leaf key there begins with its id. */
Datum
muid_sortsupport(PG_FUNCTION_ARGS)
{
	SortSupport ssup = (SortSupport) PG_GETARG_POINTER(0);

	ssup->comparator = sort_compare;
	if (ssup->abbreviate)
	{
		ssup->comparator = ssup_datum_unsigned_cmp;
		ssup->abbrev_converter = sort_abbreviate;
		ssup->abbrev_abort = sort_never_abort;
		ssup->abbrev_full_comparator = sort_compare;
	}
	PG_RETURN_VOID();
}

/* Hash values are stored, in indexes and as partitions: never change them. */
Datum
muid_hash(PG_FUNCTION_ARGS)
{
	return hash_any(PG_GETARG_MUID_P(0)->bytes, MUID_LEN);
}

Datum
muid_hash_extended(PG_FUNCTION_ARGS)
{
	return hash_any_extended(PG_GETARG_MUID_P(0)->bytes, MUID_LEN,
							 PG_GETARG_INT64(1));
}

/* minmax-multi passes the smaller id first. */
Datum
muid_brin_distance(PG_FUNCTION_ARGS)
{
	Assert(compare_args(fcinfo) <= 0);
	PG_RETURN_FLOAT8(muid_distance(PG_GETARG_MUID_P(0), PG_GETARG_MUID_P(1)));
}
