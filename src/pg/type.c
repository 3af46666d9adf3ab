/*
 * type.c
 *	  Input, output, and the casts to and from strings and bytes.
 *
 * Every way in validates, so code that is handed a muid never has to.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "libpq/pqformat.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "pg/errors.h"
#include "pg/muid.h"

PG_FUNCTION_INFO_V1(muid_in);
PG_FUNCTION_INFO_V1(muid_out);
PG_FUNCTION_INFO_V1(muid_recv);
PG_FUNCTION_INFO_V1(muid_send);
PG_FUNCTION_INFO_V1(text_to_muid);
PG_FUNCTION_INFO_V1(bpchar_to_muid);
PG_FUNCTION_INFO_V1(bytea_to_muid);
PG_FUNCTION_INFO_V1(muid_to_text);
PG_FUNCTION_INFO_V1(muid_or_null);
PG_FUNCTION_INFO_V1(muid_is_valid_text);
PG_FUNCTION_INFO_V1(muid_is_valid_bytea);

static inline Datum
parse_text(const char *str, size_t len, MuidCharLen charlen, Node *escontext)
{
	Muid *id = palloc(sizeof(Muid));

	if (unlikely(!muid_decode(str, len, id)))
	{
		muid_report_text(str, len, charlen, escontext);
		return (Datum) 0;
	}
	PG_RETURN_MUID_P(id);
}

static Datum
parse_bytes(const void *bytes, size_t len)
{
	Muid *id = palloc(sizeof(Muid));

	if (unlikely(!muid_from_bytes(bytes, len, id)))
		muid_report_bytes(bytes, len);
	PG_RETURN_MUID_P(id);
}

/* The type's OID, given the schema of any of the extension's functions. */
Oid
muid_type_in(Oid namespace)
{
	return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid,
						   CStringGetDatum("muid"), ObjectIdGetDatum(namespace));
}

char *
muid_to_cstring(const Muid *id)
{
	char *str = palloc(MUID_TEXT_LEN + 1);

	muid_encode(id, str);
	str[MUID_TEXT_LEN] = '\0';
	return str;
}

Datum
muid_in(PG_FUNCTION_ARGS)
{
	const char *str = PG_GETARG_CSTRING(0);

	return parse_text(str, strlen(str), muid_database_charlen, fcinfo->context);
}

Datum
muid_out(PG_FUNCTION_ARGS)
{
	PG_RETURN_CSTRING(muid_to_cstring(PG_GETARG_MUID_P(0)));
}

/*
 * Drivers that do not know the type send its 16 characters even in binary
 * format, so those are accepted beside the 12 bytes.  They have not been
 * converted to the database's encoding, and an error must not assume so.
 */
Datum
muid_recv(PG_FUNCTION_ARGS)
{
	StringInfo buf = (StringInfo) PG_GETARG_POINTER(0);
	int len = buf->len - buf->cursor;
	const char *data = pq_getmsgbytes(buf, len);

	if (len == MUID_TEXT_LEN)
		return parse_text(data, len, NULL, NULL);
	return parse_bytes(data, len);
}

/* Also the cast to bytea. */
Datum
muid_send(PG_FUNCTION_ARGS)
{
	bytea *result = palloc(VARHDRSZ + MUID_LEN);

	SET_VARSIZE(result, VARHDRSZ + MUID_LEN);
	memcpy(VARDATA(result), PG_GETARG_MUID_P(0), MUID_LEN);
	PG_RETURN_BYTEA_P(result);
}

Datum
text_to_muid(PG_FUNCTION_ARGS)
{
	text *str = PG_GETARG_TEXT_PP(0);

	return parse_text(VARDATA_ANY(str), VARSIZE_ANY_EXHDR(str),
					  muid_database_charlen, NULL);
}

Datum
bpchar_to_muid(PG_FUNCTION_ARGS)
{
	BpChar *str = PG_GETARG_BPCHAR_PP(0);
	int len = bpchartruelen(VARDATA_ANY(str), (int) VARSIZE_ANY_EXHDR(str));

	return parse_text(VARDATA_ANY(str), len, muid_database_charlen, NULL);
}

Datum
bytea_to_muid(PG_FUNCTION_ARGS)
{
	bytea *bytes = PG_GETARG_BYTEA_PP(0);

	return parse_bytes(VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
}

Datum
muid_to_text(PG_FUNCTION_ARGS)
{
	text *result = palloc(VARHDRSZ + MUID_TEXT_LEN);

	SET_VARSIZE(result, VARHDRSZ + MUID_TEXT_LEN);
	muid_encode(PG_GETARG_MUID_P(0), VARDATA(result));
	PG_RETURN_TEXT_P(result);
}

/* Looks at the size first, to avoid detoasting a large value. */
static bool
try_text(Datum str, Muid *id)
{
	text *detoasted;

	if (toast_raw_datum_size(str) != VARHDRSZ + MUID_TEXT_LEN)
		return false;
	detoasted = DatumGetTextPP(str);
	return muid_decode(VARDATA_ANY(detoasted), MUID_TEXT_LEN, id);
}

Datum
muid_or_null(PG_FUNCTION_ARGS)
{
	Muid *id = palloc(sizeof(Muid));

	if (!try_text(PG_GETARG_DATUM(0), id))
		PG_RETURN_NULL();
	PG_RETURN_MUID_P(id);
}

Datum
muid_is_valid_text(PG_FUNCTION_ARGS)
{
	Muid id;

	PG_RETURN_BOOL(try_text(PG_GETARG_DATUM(0), &id));
}

Datum
muid_is_valid_bytea(PG_FUNCTION_ARGS)
{
	bytea *bytes;
	Muid id;

	if (toast_raw_datum_size(PG_GETARG_DATUM(0)) != VARHDRSZ + MUID_LEN)
		PG_RETURN_BOOL(false);
	bytes = PG_GETARG_BYTEA_PP(0);
	PG_RETURN_BOOL(muid_from_bytes(VARDATA_ANY(bytes), MUID_LEN, &id));
}
