/*
 * default.c
 *	  Finding the rows of a default partition that belong in new ones.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/typcache.h"

#include "pg/partition/partition.h"

/* Not min(), whose IS NOT NULL can make PostgreSQL skip the default partition. */
static char *
first_id_query(const Parent *parent, const Range *range)
{
	const char *key =
		quote_identifier(get_attname(parent->relid, parent->key, false));
	Oid type = get_atttype(parent->relid, parent->key);
	Oid less = lookup_type_cache(getBaseType(type), TYPECACHE_LT_OPR)->lt_opr;
	StringInfoData query;

	initStringInfo(&query);
	appendStringInfo(&query, "SELECT %s FROM %s WHERE ", key,
					 parent->qualified_name);
	generate_operator_clause(&query, key, type, get_negator(less),
							 quote_literal_cstr(
								 muid_to_cstring(&range->since.id)),
							 UNKNOWNOID);
	appendStringInfoString(&query, " AND ");
	generate_operator_clause(&query, key, type, less,
							 quote_literal_cstr(
								 muid_to_cstring(&range->until.id)),
							 UNKNOWNOID);
	appendStringInfoString(&query, " ORDER BY 1 LIMIT 1");
	return query.data;
}

/*
 * Finds the lowest id in a range that has no partition.
 *
 * We ask the parent, since that is what the caller is known to own.  Like the
 * check of a foreign key, the query must see every row: it takes the latest
 * snapshot, and forced row security does not apply.
 */
bool
muid_find_default_row(const Parent *parent, const Range *range, Muid *id)
{
	char *query = first_id_query(parent, range);
	SPIPlanPtr plan;
	Oid user;
	int context;
	bool found;

	GetUserIdAndSecContext(&user, &context);
	SetUserIdAndSecContext(user, context | SECURITY_NOFORCE_RLS);
	SPI_connect();
	plan = SPI_prepare(query, 0, NULL);
	if (plan == NULL ||
		SPI_execute_snapshot(plan, NULL, NULL, GetLatestSnapshot(),
							 InvalidSnapshot, true, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not execute \"%s\"", query);
	found = SPI_processed > 0;
	if (found)
	{
		bool isnull;

		*id = *DatumGetMuidP(SPI_getbinval(SPI_tuptable->vals[0],
										   SPI_tuptable->tupdesc, 1, &isnull));
	}
	SPI_finish();
	SetUserIdAndSecContext(user, context);
	return found;
}

/*
 * Sets has_rows in ranges that have no partition, and are in order.  Adjacent
 * ones without rows cost a single query.
 */
void
muid_mark_default_rows(const Parent *parent, List *ranges)
{
	int next = 0;

	while (next < list_length(ranges))
	{
		Range span = *(Range *) list_nth(ranges, next);
		int end = next + 1;
		Range *range;
		Muid id;

		for (; end < list_length(ranges); end++)
		{
			range = list_nth(ranges, end);
			if (!muid_equal(&range->since.id, &span.until.id))
				break;
			span.until = range->until;
		}
		if (!muid_find_default_row(parent, &span, &id))
		{
			next = end;
			continue;
		}

		do
			range = list_nth(ranges, next++);
		while (muid_compare(&range->until.id, &id) <= 0);
		range->has_rows = true;
	}
}
