/*
 * public.c
 *	  Prefixed and sealed ids.
 *
 * No message here repeats an argument, but for a valid prefix.  Bad input may
 * be a plain id, and a bad prefix may be a key in the wrong place.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/cryptohash.h"
#include "common/sha2.h"
#include "utils/array.h"
#include "utils/datum.h"

#include "core/public.h"
#include "pg/compat.h"
#include "pg/muid.h"
#include "pg/pgcrypto.h"

PG_FUNCTION_INFO_V1(muid_prefixed);
PG_FUNCTION_INFO_V1(muid_from_prefixed);
PG_FUNCTION_INFO_V1(muid_seal);
PG_FUNCTION_INFO_V1(muid_unseal);

typedef struct PublicForm
{
	const char *name;
	int digits;
	const char *guard; /* what tells right digits from wrong ones */
} PublicForm;

static const PublicForm prefixed_form = {"prefixed", MUID_TEXT_LEN, "checksum"};
static const PublicForm sealed_form = {"sealed", MUID_SEALED_LEN, "seal"};

/* What a call of muid_seal() or muid_unseal() keeps from row to row. */
typedef struct SealCache
{
	char prefix[MUID_MAX_PREFIX_LEN];
	size_t prefix_len;
	uint8 tag[MUID_TAG_LEN];

	/* The latest list of keys, if any, and its elements, which point into it. */
	ArrayType *key_array;
	Datum *keys;
	int key_count;

	/*
	 * The latest id that was unsealed with that prefix and those keys.  A
	 * generic plan that filters by muid_unseal($1, ...) asks for it in each row.
	 */
	bool has_answer;
	MuidBlock sealed;
	Muid id;
} SealCache;

/*
 * A text, or enough of its start to show that it is too long for a public id.
 * A slice is a copy, so one is taken only to avoid fetching a large value.
 */
static text *
get_head(Datum argument)
{
	text *value = (text *) DatumGetPointer(argument);

	if (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value))
		return DatumGetTextPSlice(argument, 0, MUID_MAX_PUBLIC_LEN + 1);
	return value;
}

static MuidPrefix
get_prefix(Datum argument)
{
	text *head = get_head(argument);
	MuidPrefix prefix = {VARDATA_ANY(head), VARSIZE_ANY_EXHDR(head)};

	if (!muid_prefix_is_valid(prefix))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("invalid prefix for a public id"),
				 errdetail("A prefix has 1 to %d characters of a-z and _, and begins and ends with a letter.",
						   MUID_MAX_PREFIX_LEN)));
	return prefix;
}

#define report_key(...)                                                       \
	ereport(ERROR,                                                            \
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),                        \
			 errmsg("invalid key for a sealed id"), errdetail(__VA_ARGS__)))

#define report_input(form, ...)                                               \
	ereport(ERROR,                                                            \
			(errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),                    \
			 errmsg("invalid %s id", (form)->name), errdetail(__VA_ARGS__)))

#define report_mismatch(form)                                                 \
	report_input(form, "The %s does not match.", (form)->guard)

static const bytea *
get_key(Datum argument)
{
	const bytea *key = DatumGetByteaPP(argument);
	size_t len = VARSIZE_ANY_EXHDR(key);

	if (len != MUID_KEY_LEN)
		report_key("The length is %zu, but a key has %d bytes.", len,
				   MUID_KEY_LEN);
	return key;
}

/* Checks every key, so that a bad old one is noticed before it is needed. */
static void
check_keys(ArrayType *array)
{
	Datum *keys;
	bool *nulls;
	int count;

	deconstruct_array(array, BYTEAOID, -1, false, TYPALIGN_INT, &keys, &nulls,
					  &count);
	if (count == 0)
		report_key("No key was given.");
	for (int i = 0; i < count; i++)
	{
		if (nulls[i])
			report_key("A key is null.");
		(void) get_key(keys[i]);
	}
}

/* What follows the prefix in a public id, once its form has been checked. */
static const char *
get_digits(Datum argument, MuidPrefix prefix, const PublicForm *form)
{
	text *head = get_head(argument);
	MuidPublicFault fault =
		muid_check_public(VARDATA_ANY(head), VARSIZE_ANY_EXHDR(head), prefix,
						  form->digits);

	if (fault == MUID_PUBLIC_BAD_PREFIX)
		report_input(form, "The prefix must be \"%.*s\".", (int) prefix.len,
					 prefix.text);
	if (fault == MUID_PUBLIC_BAD_FORM)
		report_input(form,
					 "The form must be \"%.*s_\" and %d characters of 0-9, A-Z and a-z.",
					 (int) prefix.len, prefix.text, form->digits);
	return VARDATA_ANY(head) + prefix.len + 1;
}

/* A public id whose digits the caller writes to *digits. */
static text *
start_public(MuidPrefix prefix, const PublicForm *form, char **digits)
{
	size_t size = VARHDRSZ + prefix.len + 1 + form->digits;
	text *result = palloc(size);

	SET_VARSIZE(result, size);
	memcpy(VARDATA(result), prefix.text, prefix.len);
	VARDATA(result)[prefix.len] = '_';
	*digits = VARDATA(result) + prefix.len + 1;
	return result;
}

static void
compute_tag(MuidPrefix prefix, uint8 *tag)
{
	uint8 digest[PG_SHA256_DIGEST_LENGTH];
	pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);

	if (pg_cryptohash_init(hash) < 0 ||
		pg_cryptohash_update(hash, (const uint8 *) prefix.text, prefix.len) < 0 ||
		pg_cryptohash_final(hash, digest, sizeof(digest)) < 0)
		elog(ERROR, "could not compute %s hash: %s", "SHA256",
			 pg_cryptohash_error(hash));
	pg_cryptohash_free(hash);
	memcpy(tag, digest, MUID_TAG_LEN);
}

static SealCache *
get_cache(FmgrInfo *call, MuidPrefix prefix)
{
	SealCache *cache;

	if (call->fn_extra == NULL)
		call->fn_extra =
			MemoryContextAllocZero(call->fn_mcxt, sizeof(SealCache));
	cache = call->fn_extra;
	if (cache->prefix_len != prefix.len ||
		memcmp(cache->prefix, prefix.text, prefix.len) != 0)
	{
		compute_tag(prefix, cache->tag);
		memcpy(cache->prefix, prefix.text, prefix.len);
		cache->prefix_len = prefix.len;
		cache->has_answer = false;
	}
	return cache;
}

/* Makes this the cache's list of keys.  An error leaves the old list, or none. */
static void
cache_keys(SealCache *cache, ArrayType *array, MemoryContext context)
{
	MemoryContext caller;
	ArrayType *copy;

	if (cache->key_array != NULL &&
		datumIsEqual(PointerGetDatum(cache->key_array), PointerGetDatum(array),
					 false, -1))
		return;
	check_keys(array);

	if (cache->key_array != NULL)
	{
		pfree(cache->key_array);
		pfree(cache->keys);
	}

	/* The answer came from the old keys, and the copy below can fail. */
	cache->key_array = NULL;
	cache->has_answer = false;

	caller = MemoryContextSwitchTo(context);
	copy = DatumGetArrayTypePCopy(PointerGetDatum(array));
	deconstruct_array(copy, BYTEAOID, -1, false, TYPALIGN_INT, &cache->keys,
					  NULL, &cache->key_count);
	cache->key_array = copy;
	MemoryContextSwitchTo(caller);
}

/* Tries each key in turn. */
static bool
unseal_block(const SealCache *cache, const MuidBlock *sealed, Muid *id)
{
	for (int i = 0; i < cache->key_count; i++)
	{
		MuidBlock clear = muid_decrypt(sealed, DatumGetByteaPP(cache->keys[i]));

		if (memcmp(clear.bytes + MUID_LEN, cache->tag, MUID_TAG_LEN) == 0 &&
			muid_from_bytes(clear.bytes, MUID_LEN, id))
			return true;
	}
	return false;
}

Datum
muid_prefixed(PG_FUNCTION_ARGS)
{
	MuidPrefix prefix = get_prefix(PG_GETARG_DATUM(1));
	char *digits;
	text *result = start_public(prefix, &prefixed_form, &digits);

	muid_encode(PG_GETARG_MUID_P(0), digits);
	PG_RETURN_TEXT_P(result);
}

Datum
muid_from_prefixed(PG_FUNCTION_ARGS)
{
	MuidPrefix prefix = get_prefix(PG_GETARG_DATUM(1));
	const char *digits = get_digits(PG_GETARG_DATUM(0), prefix, &prefixed_form);
	Muid *id = palloc(sizeof(Muid));

	if (!muid_decode(digits, MUID_TEXT_LEN, id))
		report_mismatch(&prefixed_form);
	PG_RETURN_MUID_P(id);
}

Datum
muid_seal(PG_FUNCTION_ARGS)
{
	MuidPrefix prefix = get_prefix(PG_GETARG_DATUM(1));
	const bytea *key = get_key(PG_GETARG_DATUM(2));
	const SealCache *cache = get_cache(fcinfo->flinfo, prefix);
	char *digits;
	text *result = start_public(prefix, &sealed_form, &digits);
	MuidBlock clear;
	MuidBlock sealed;

	memcpy(clear.bytes, PG_GETARG_MUID_P(0), MUID_LEN);
	memcpy(clear.bytes + MUID_LEN, cache->tag, MUID_TAG_LEN);
	sealed = muid_encrypt(&clear, key);
	muid_encode_block(&sealed, digits);
	PG_RETURN_TEXT_P(result);
}

Datum
muid_unseal(PG_FUNCTION_ARGS)
{
	MuidPrefix prefix = get_prefix(PG_GETARG_DATUM(1));
	SealCache *cache = get_cache(fcinfo->flinfo, prefix);
	Muid *id = palloc(sizeof(Muid));
	const char *digits;
	MuidBlock sealed;

	cache_keys(cache, PG_GETARG_ARRAYTYPE_P(2), fcinfo->flinfo->fn_mcxt);
	digits = get_digits(PG_GETARG_DATUM(0), prefix, &sealed_form);
	if (!muid_decode_block(digits, &sealed))
		report_mismatch(&sealed_form);

	if (cache->has_answer && memcmp(&cache->sealed, &sealed, MUID_BLOCK_LEN) == 0)
	{
		*id = cache->id;
		PG_RETURN_MUID_P(id);
	}
	if (!unseal_block(cache, &sealed, id))
		report_mismatch(&sealed_form);
	cache->sealed = sealed;
	cache->id = *id;
	cache->has_answer = true;
	PG_RETURN_MUID_P(id);
}
