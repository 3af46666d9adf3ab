/*
 * gist.c
 *	  GiST support, chiefly for exclusion constraints.
 *
 * A key is the range of the ids below it.  In a leaf, both ends are the id.
 */
#include "postgres.h"

#include "access/gist.h"
#include "access/stratnum.h"

#include "pg/compat.h"
#include "pg/muid.h"

PG_FUNCTION_INFO_V1(muid_gist_key_in);
PG_FUNCTION_INFO_V1(muid_gist_key_out);
PG_FUNCTION_INFO_V1(muid_gist_consistent);
PG_FUNCTION_INFO_V1(muid_gist_union);
PG_FUNCTION_INFO_V1(muid_gist_compress);
PG_FUNCTION_INFO_V1(muid_gist_fetch);
PG_FUNCTION_INFO_V1(muid_gist_penalty);
PG_FUNCTION_INFO_V1(muid_gist_picksplit);
PG_FUNCTION_INFO_V1(muid_gist_same);

/* The strategy numbers of the operators' stand-ins; see muid--1.2--1.3.sql. */
#define STAND_IN_EQUAL_STRATEGY 118
#define STAND_IN_NOT_EQUAL_STRATEGY 119

/* Stored in indexes.  muid_sortsupport relies on "lower" coming first. */
typedef struct GistKey
{
	Muid lower;
	Muid upper;
} GistKey;

typedef struct SplitItem
{
	const GistKey *key;
	OffsetNumber offset;
} SplitItem;

#define DatumGetGistKey(datum) ((const GistKey *) DatumGetPointer(datum))

static GistKey *
new_key(const Muid *lower, const Muid *upper)
{
	GistKey *key = palloc(sizeof(GistKey));

	key->lower = *lower;
	key->upper = *upper;
	return key;
}

static void
widen_key(GistKey *key, const GistKey *other)
{
	if (muid_compare(&other->lower, &key->lower) < 0)
		key->lower = other->lower;
	if (muid_compare(&other->upper, &key->upper) > 0)
		key->upper = other->upper;
}

static GISTENTRY *
replace_entry(const GISTENTRY *entry, const void *key)
{
	GISTENTRY *result = palloc(sizeof(GISTENTRY));

	gistentryinit(*result, PointerGetDatum(key), entry->rel, entry->page,
				  entry->offset, false);
	return result;
}

Datum
muid_gist_key_in(PG_FUNCTION_ARGS)
{
	errsave(fcinfo->context,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("cannot accept a value of type %s", "muid_gist_key")));
	PG_RETURN_VOID();
}

/* For pageinspect. */
Datum
muid_gist_key_out(PG_FUNCTION_ARGS)
{
	const GistKey *key = DatumGetGistKey(PG_GETARG_DATUM(0));

	PG_RETURN_CSTRING(psprintf("[%s,%s]", muid_to_cstring(&key->lower),
							   muid_to_cstring(&key->upper)));
}

Datum
muid_gist_consistent(PG_FUNCTION_ARGS)
{
	GISTENTRY *entry = (GISTENTRY *) PG_GETARG_POINTER(0);
	const Muid *query = PG_GETARG_MUID_P(1);
	StrategyNumber strategy = PG_GETARG_UINT16(2);
	bool *recheck = (bool *) PG_GETARG_POINTER(4);
	const GistKey *key = DatumGetGistKey(entry->key);
	int lower = muid_compare(&key->lower, query);
	int upper = muid_compare(&key->upper, query);

	*recheck = false;
	switch (strategy)
	{
		case RTEqualStrategyNumber:
		case STAND_IN_EQUAL_STRATEGY:
			PG_RETURN_BOOL(lower <= 0 && upper >= 0);
		case RTNotEqualStrategyNumber:
		case STAND_IN_NOT_EQUAL_STRATEGY:
			PG_RETURN_BOOL(lower != 0 || upper != 0);
		case RTLessStrategyNumber:
			PG_RETURN_BOOL(lower < 0);
		case RTLessEqualStrategyNumber:
			PG_RETURN_BOOL(lower <= 0);
		case RTGreaterStrategyNumber:
			PG_RETURN_BOOL(upper > 0);
		case RTGreaterEqualStrategyNumber:
			PG_RETURN_BOOL(upper >= 0);
		default:
			elog(ERROR, "unrecognized strategy number: %d", strategy);
	}
}

Datum
muid_gist_union(PG_FUNCTION_ARGS)
{
	GistEntryVector *entries = (GistEntryVector *) PG_GETARG_POINTER(0);
	int *size = (int *) PG_GETARG_POINTER(1);
	const GistKey *first = DatumGetGistKey(entries->vector[0].key);
	GistKey *result = new_key(&first->lower, &first->upper);

	for (int i = 1; i < entries->n; i++)
		widen_key(result, DatumGetGistKey(entries->vector[i].key));
	*size = sizeof(GistKey);
	PG_RETURN_POINTER(result);
}

Datum
muid_gist_compress(PG_FUNCTION_ARGS)
{
	GISTENTRY *entry = (GISTENTRY *) PG_GETARG_POINTER(0);
	const Muid *id = DatumGetMuidP(entry->key);

	if (!entry->leafkey)
		PG_RETURN_POINTER(entry);
	PG_RETURN_POINTER(replace_entry(entry, new_key(id, id)));
}

Datum
muid_gist_fetch(PG_FUNCTION_ARGS)
{
	GISTENTRY *entry = (GISTENTRY *) PG_GETARG_POINTER(0);

	PG_RETURN_POINTER(replace_entry(entry, &DatumGetGistKey(entry->key)->lower));
}

/* How far the range would have to grow. */
Datum
muid_gist_penalty(PG_FUNCTION_ARGS)
{
	const GistKey *range =
		DatumGetGistKey(((GISTENTRY *) PG_GETARG_POINTER(0))->key);
	const GistKey *added =
		DatumGetGistKey(((GISTENTRY *) PG_GETARG_POINTER(1))->key);
	float *penalty = (float *) PG_GETARG_POINTER(2);
	GistKey grown = *range;

	widen_key(&grown, added);
	*penalty = (float) (muid_distance(&grown.lower, &range->lower) +
						muid_distance(&range->upper, &grown.upper));
	PG_RETURN_POINTER(penalty);
}

static int
compare_items(const void *a, const void *b)
{
	const GistKey *x = ((const SplitItem *) a)->key;
	const GistKey *y = ((const SplitItem *) b)->key;
	int order = muid_compare(&x->lower, &y->lower);

	return order != 0 ? order : muid_compare(&x->upper, &y->upper);
}

/* Lists the items as one side of a split, and returns that side's key. */
static Datum
fill_side(const SplitItem *items, int count, OffsetNumber **offsets)
{
	GistKey *key = new_key(&items[0].key->lower, &items[0].key->upper);

	/* GiST may append to the list, up to the size of both sides. */
	*offsets = palloc((2 * (Size) count + 2) * sizeof(OffsetNumber));
	for (int i = 0; i < count; i++)
	{
		widen_key(key, items[i].key);
		(*offsets)[i] = items[i].offset;
	}
	return PointerGetDatum(key);
}

/* In one dimension, the best split is down the middle of the sorted keys. */
Datum
muid_gist_picksplit(PG_FUNCTION_ARGS)
{
	GistEntryVector *entries = (GistEntryVector *) PG_GETARG_POINTER(0);
	GIST_SPLITVEC *split = (GIST_SPLITVEC *) PG_GETARG_POINTER(1);
	int count = entries->n - FirstOffsetNumber;
	SplitItem *items = palloc(count * sizeof(SplitItem));

	for (int i = 0; i < count; i++)
	{
		items[i].offset = (OffsetNumber) (FirstOffsetNumber + i);
		items[i].key = DatumGetGistKey(entries->vector[items[i].offset].key);
	}
	qsort(items, count, sizeof(SplitItem), compare_items);

	split->spl_nleft = count / 2;
	split->spl_nright = count - split->spl_nleft;
	split->spl_ldatum = fill_side(items, split->spl_nleft, &split->spl_left);
	split->spl_rdatum = fill_side(items + split->spl_nleft, split->spl_nright,
								  &split->spl_right);
	PG_RETURN_POINTER(split);
}

Datum
muid_gist_same(PG_FUNCTION_ARGS)
{
	bool *result = (bool *) PG_GETARG_POINTER(2);

	*result = memcmp(PG_GETARG_POINTER(0), PG_GETARG_POINTER(1),
					 sizeof(GistKey)) == 0;
	PG_RETURN_POINTER(result);
}
