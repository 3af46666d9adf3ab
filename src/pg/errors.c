/*
 * errors.c
 *	  Reports of bad input.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "core/codec.h"
#include "core/public.h"
#include "core/suggest.h"
#include "pg/compat.h"
#include "pg/errors.h"

int
muid_database_charlen(const char *str, size_t len)
{
	int encoding = GetDatabaseEncoding();

	/* Its bytes may be parts of characters in the client's encoding. */
	if (encoding == PG_SQL_ASCII)
		return -1;
	return pg_encoding_verifymbchar(encoding, str,
									(int) Min(len, MAX_MULTIBYTE_CHAR_LEN));
}

static void
hint_at_neighbour(const char *str, size_t len)
{
	Muid *ids = palloc(MUID_MAX_SUGGESTIONS * sizeof(Muid));

	if (muid_neighbours(str, len, ids) == 1)
	{
		char neighbour[MUID_TEXT_LEN + 1] = {0};

		muid_encode(ids, neighbour);
		errhint("Perhaps you meant \"%s\".", neighbour);
	}
	pfree(ids);
}

/* Whether the text is short, and has no characters but these. */
static bool
consists_of(const char *str, size_t len, const char *set)
{
	if (len > MUID_EXPLAIN_LIMIT)
		return false;
	for (size_t i = 0; i < len; i++)
	{
		if (str[i] == '\0' || strchr(set, str[i]) == NULL)
			return false;
	}
	return true;
}

/*
 * An argument of errsave(), like errmsg().  Those are not evaluated for a soft
 * error whose details are unwanted, so such an error costs next to nothing.
 */
static int
describe_text(const char *str, size_t len, MuidCharLen charlen)
{
	MuidMessage excerpt;
	MuidMessage why;
	MuidCause cause = muid_explain_text(str, len, charlen, &why);

	muid_excerpt(str, len, charlen, &excerpt);
	errmsg("invalid input syntax for type %s: \"%s\"", "muid", excerpt.text);
	errdetail_internal("%s", why.text);

	/* What starts keyset paging over strings, numbers or UUIDs. */
	if (consists_of(str, len, "0-"))
		errhint("To start from the lowest id, use muid_min('-infinity').");
	else if (consists_of(str, len, "z") ||
			 (cause == MUID_CAUSE_UUID && consists_of(str, len, "fF-")))
		errhint("To start from the highest id, use muid_max('infinity').");
	else if (cause == MUID_CAUSE_CHECKSUM)
		hint_at_neighbour(str, len);
	else if (cause == MUID_CAUSE_UUID)
		errhint("Use muid_from_uuid() to import a version 7 UUID.");
	else if (cause == MUID_CAUSE_TIME)
		errhint("Use muid_min() or muid_max() to compare an id with a time.");
	else if (cause == MUID_CAUSE_BYTEA)
		errhint("Cast the value to bytea first.");
	else if (muid_looks_public(str, len, MUID_TEXT_LEN))
		errhint("Use muid_from_prefixed() to read a prefixed id.");
	else if (muid_looks_public(str, len, MUID_SEALED_LEN))
		errhint("Use muid_unseal() to read a sealed id.");
	return 0;
}

void
muid_report_text(const char *str, size_t len, MuidCharLen charlen,
				 Node *escontext)
{
	errsave(escontext, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
						describe_text(str, len, charlen)));
}

void
muid_report_bytes(const void *bytes, size_t len)
{
	MuidMessage why;

	muid_explain_bytes(bytes, len, &why);
	ereport(ERROR, (errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
					errmsg("invalid binary value for type %s", "muid"),
					errdetail_internal("%s", why.text)));
}
