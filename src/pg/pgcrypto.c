/*
 * pgcrypto.c
 *	  AES on one block, by the extension pgcrypto.
 *
 * muid does not require pgcrypto, so its functions are looked up when they are
 * needed.  The search_path plays no part, or it could lead a key to someone
 * else's encrypt().
 */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "pgstat.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "pg/pgcrypto.h"

#define CIPHER "aes-ecb/pad:none"

/* Of encrypt() and decrypt(): the data, the key and the cipher's name. */
static const Oid argument_types[] = {BYTEAOID, BYTEAOID, TEXTOID};

typedef struct CipherFunction
{
	const char *name;
	uint64 found_in; /* the generation that the rest is good for, or 0 */
	FmgrInfo call;
	Oid permitted_user; /* the latest who was allowed to call it, if any */
} CipherFunction;

static CipherFunction encryption = {.name = "encrypt"};
static CipherFunction decryption = {.name = "decrypt"};

/* The catalogs that say where a function is, and who may call it. */
static const MuidCacheId watched_caches[] = {PROCOID, AUTHOID, AUTHMEMROLEMEM,
											 DATABASEOID};

/* Advances whenever one of those changes; 0 until we begin to watch. */
static uint64 generation = 0;

static void
advance_generation(Datum argument pg_attribute_unused(),
				   MuidCacheId cache pg_attribute_unused(),
				   uint32 hash pg_attribute_unused())
{
	generation++;
}

/*
 * An ordinary role can own pgcrypto, and can then add functions to it.  But
 * only a superuser can make one in C.
 */
static bool
is_cipher_of(Oid extension, Form_pg_proc function)
{
	return function->prolang == ClanguageId &&
		   function->prorettype == BYTEAOID &&
		   function->pronargs == lengthof(argument_types) &&
		   memcmp(function->proargtypes.values, argument_types,
				  sizeof(argument_types)) == 0 &&
		   getExtensionOfObject(ProcedureRelationId, function->oid) == extension;
}

/* InvalidOid if the extension has no cipher of that name. */
static Oid
find_cipher_of(Oid extension, const char *name)
{
	Oid found = InvalidOid;
	CatCList *namesakes =
		SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));

	for (int i = 0; i < namesakes->n_members; i++)
	{
		Form_pg_proc function =
			(Form_pg_proc) GETSTRUCT(&namesakes->members[i]->tuple);

		if (is_cipher_of(extension, function))
			found = function->oid;
	}
	ReleaseSysCacheList(namesakes);
	return found;
}

static Oid
find_function(const char *name)
{
	Oid extension = get_extension_oid("pgcrypto", true);
	Oid found = InvalidOid;

	if (OidIsValid(extension))
		found = find_cipher_of(extension, name);
	if (!OidIsValid(found))
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("sealed ids need the extension \"%s\"", "pgcrypto"),
				 errhint("Run CREATE EXTENSION pgcrypto in this database.")));
	return found;
}

/* Brings the function up to date, and checks that the user may call it. */
static void
prepare_function(CipherFunction *function)
{
	Oid user = GetUserId();

	if (generation == 0)
	{
		for (size_t i = 0; i < lengthof(watched_caches); i++)
			CacheRegisterSyscacheCallback(watched_caches[i],
										  advance_generation, (Datum) 0);
		generation++;
	}
	if (function->found_in != generation)
	{
		/* A change that arrives during the search makes the next call search. */
		uint64 searched_in = generation;

		fmgr_info_cxt(find_function(function->name), &function->call,
					  TopMemoryContext);
		function->permitted_user = InvalidOid;
		function->found_in = searched_in;
	}
	if (function->permitted_user != user)
	{
		if (!muid_may_execute(function->call.fn_oid, user))
			aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION, function->name);
		function->permitted_user = user;
	}
	InvokeFunctionExecuteHook(function->call.fn_oid);
}

/* Calls the function as the executor would, so track_functions counts it. */
static MuidBlock
run_cipher(CipherFunction *function, const MuidBlock *block, const bytea *key)
{
	LOCAL_FCINFO(fcinfo, lengthof(argument_types));
	PgStat_FunctionCallUsage usage;
	bytea *input = palloc(VARHDRSZ + MUID_BLOCK_LEN);
	Datum returned;
	const bytea *output;
	MuidBlock result;

	SET_VARSIZE(input, VARHDRSZ + MUID_BLOCK_LEN);
	memcpy(VARDATA(input), block, MUID_BLOCK_LEN);

	prepare_function(function);
	InitFunctionCallInfoData(*fcinfo, &function->call,
							 lengthof(argument_types), InvalidOid, NULL, NULL);
	fcinfo->args[0] = (NullableDatum){PointerGetDatum(input), false};
	fcinfo->args[1] = (NullableDatum){PointerGetDatum(key), false};
	fcinfo->args[2] = (NullableDatum){CStringGetTextDatum(CIPHER), false};
	pgstat_init_function_usage(fcinfo, &usage);
	returned = FunctionCallInvoke(fcinfo);
	pgstat_end_function_usage(&usage, true);

	output = fcinfo->isnull ? NULL : DatumGetByteaPP(returned);
	if (output == NULL || VARSIZE_ANY_EXHDR(output) != MUID_BLOCK_LEN)
		elog(ERROR, "pgcrypto's %s() did not return one block", function->name);
	memcpy(&result, VARDATA_ANY(output), MUID_BLOCK_LEN);
	return result;
}

MuidBlock
muid_encrypt(const MuidBlock *block, const bytea *key)
{
	return run_cipher(&encryption, block, key);
}

MuidBlock
muid_decrypt(const MuidBlock *block, const bytea *key)
{
	return run_cipher(&decryption, block, key);
}
