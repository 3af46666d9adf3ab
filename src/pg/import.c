/*
 * import.c
 *	  Imports from other kinds of id, and the casts to and from uuid.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "core/import.h"
#include "pg/compat.h"
#include "pg/errors.h"
#include "pg/muid.h"

PG_FUNCTION_INFO_V1(muid_from_ulid);
PG_FUNCTION_INFO_V1(muid_from_ulid_uuid);
PG_FUNCTION_INFO_V1(muid_from_typeid);
PG_FUNCTION_INFO_V1(muid_from_objectid);
PG_FUNCTION_INFO_V1(muid_from_ksuid);
PG_FUNCTION_INFO_V1(muid_from_snowflake);
PG_FUNCTION_INFO_V1(muid_from_xid);
PG_FUNCTION_INFO_V1(muid_from_kid);
PG_FUNCTION_INFO_V1(muid_from_smolid);
PG_FUNCTION_INFO_V1(muid_from_smolid_int8);
PG_FUNCTION_INFO_V1(muid_from_uuid);
PG_FUNCTION_INFO_V1(uuid_to_muid);
PG_FUNCTION_INFO_V1(muid_to_uuid);

static void
report_late(const char *scheme, const char *source)
{
	ereport(ERROR,
			(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			 errmsg("time of %s \"%s\" is out of range for type %s", scheme,
					source, "muid"),
			 errdetail("The last id has the time %s.", MUID_LAST_TIME_TEXT)));
}

static void
report_import(MuidImportResult result, const char *scheme, const char *source,
			  const MuidMessage *why)
{
	if (result == MUID_IMPORT_OUT_OF_RANGE)
		report_late(scheme, source);
	ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
					errmsg("invalid %s: \"%s\"", scheme, source),
					errdetail_internal("%s", why->text)));
}

static Muid *
import_text(const char *scheme, MuidTextImport *import, const text *source)
{
	const char *str = VARDATA_ANY(source);
	size_t len = VARSIZE_ANY_EXHDR(source);
	Muid *id = palloc(sizeof(Muid));
	MuidMessage why;
	MuidImportResult result = import(str, len, muid_database_charlen, id, &why);

	if (result != MUID_IMPORT_OK)
	{
		MuidMessage excerpt;

		muid_excerpt(str, len, muid_database_charlen, &excerpt);
		report_import(result, scheme, excerpt.text, &why);
	}
	return id;
}

static Muid *
import_uuid(Datum uuid, bool exact)
{
	Muid *id = palloc(sizeof(Muid));
	MuidMessage why;
	MuidImportResult result =
		muid_import_uuid(DatumGetUUIDP(uuid)->data, exact, id, &why);
	char *source;

	if (result == MUID_IMPORT_OK)
		return id;

	source = DatumGetCString(DirectFunctionCall1(uuid_out, uuid));
	if (result == MUID_IMPORT_OUT_OF_RANGE)
		report_late("UUID", source);
	ereport(ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("cannot convert UUID \"%s\" to type %s", source, "muid"),
			 errdetail_internal("%s", why.text),
			 exact
				 ? errhint("Use muid_from_uuid() to import a version 7 UUID.")
				 : errhint(
					   "Use muid_at() to give rows new ids from their creation times.")));
}

Datum
muid_from_ulid(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(import_text("ULID", muid_import_ulid, PG_GETARG_TEXT_PP(0)));
}

Datum
muid_from_ulid_uuid(PG_FUNCTION_ARGS)
{
	Muid *id = palloc(sizeof(Muid));

	if (muid_import_ulid_bytes(PG_GETARG_UUID_P(0)->data, id) != MUID_IMPORT_OK)
		report_late("ULID",
					DatumGetCString(
						DirectFunctionCall1(uuid_out, PG_GETARG_DATUM(0))));
	PG_RETURN_MUID_P(id);
}

Datum
muid_from_typeid(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(
		import_text("TypeID", muid_import_typeid, PG_GETARG_TEXT_PP(0)));
}

Datum
muid_from_objectid(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(
		import_text("ObjectId", muid_import_objectid, PG_GETARG_TEXT_PP(0)));
}

Datum
muid_from_ksuid(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(
		import_text("KSUID", muid_import_ksuid, PG_GETARG_TEXT_PP(0)));
}

Datum
muid_from_snowflake(PG_FUNCTION_ARGS)
{
	int64 number = PG_GETARG_INT64(0);
	TimestampTz epoch = PG_GETARG_TIMESTAMPTZ(1);

	/* Rounded down, also before 2000.  Infinities stay far out of range. */
	int64 epoch_ms =
		epoch / 1000 - (epoch % 1000 < 0) - muid_ns_to_time(0) / 1000;
	Muid *id = palloc(sizeof(Muid));
	MuidMessage why;
	MuidImportResult result = muid_import_snowflake(number, epoch_ms, id, &why);

	if (result == MUID_IMPORT_OUT_OF_RANGE && epoch_ms < -(number >> 22))
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				 errmsg("time of %s \"%s\" is out of range for type %s",
						"Snowflake", psprintf(INT64_FORMAT, number), "muid"),
				 errdetail("With this epoch, it is before 1970.")));
	if (result != MUID_IMPORT_OK)
		report_import(result, "Snowflake", psprintf(INT64_FORMAT, number), &why);
	PG_RETURN_MUID_P(id);
}

Datum
muid_from_xid(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(import_text("xid", muid_import_xid, PG_GETARG_TEXT_PP(0)));
}

Datum
muid_from_kid(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(import_text("kid", muid_import_kid, PG_GETARG_TEXT_PP(0)));
}

Datum
muid_from_smolid(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(
		import_text("smolid", muid_import_smolid, PG_GETARG_TEXT_PP(0)));
}

Datum
muid_from_smolid_int8(PG_FUNCTION_ARGS)
{
	int64 bits = PG_GETARG_INT64(0);
	Muid *id = palloc(sizeof(Muid));
	MuidMessage why;
	MuidImportResult result = muid_import_smolid_bits((uint64) bits, id, &why);

	if (result != MUID_IMPORT_OK)
		report_import(result, "smolid", psprintf(INT64_FORMAT, bits), &why);
	PG_RETURN_MUID_P(id);
}

Datum
muid_from_uuid(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(import_uuid(PG_GETARG_DATUM(0), false));
}

Datum
uuid_to_muid(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(import_uuid(PG_GETARG_DATUM(0), true));
}

Datum
muid_to_uuid(PG_FUNCTION_ARGS)
{
	pg_uuid_t *uuid = palloc(sizeof(pg_uuid_t));

	muid_export_uuid(PG_GETARG_MUID_P(0), uuid->data);
	PG_RETURN_UUID_P(uuid);
}
