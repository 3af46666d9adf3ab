/*
 * lookup.c
 *	  Help with an id from a log or a note: what was meant, and where it is.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "core/suggest.h"
#include "pg/muid.h"

PG_FUNCTION_INFO_V1(muid_suggest);
PG_FUNCTION_INFO_V1(muid_locate);

/*
 * The columns to probe; $1 is the type.  Going by the operator class takes in
 * domains.  A partition's index counts for its highest ancestor that the
 * caller may read, since that is where rights and policies usually are.
 */
static const char *const columns_query =
	"SELECT DISTINCT target.oid, target.attname, target.nspname, target.relname"
	" FROM pg_index i"
	" JOIN pg_opclass o ON o.oid = i.indclass[0]"
	" JOIN pg_am am ON am.oid = o.opcmethod"
	" JOIN pg_attribute k ON k.attrelid = i.indrelid AND k.attnum = i.indkey[0]"
	" CROSS JOIN LATERAL ("
	"  SELECT c.oid, a.attname, n.nspname, c.relname"
	"  FROM (SELECT i.indrelid, 0 UNION ALL"
	"        SELECT * FROM pg_partition_ancestors(i.indrelid) WITH ORDINALITY"
	"       ) AS up (relid, height)"
	"  JOIN pg_class c ON c.oid = up.relid"
	"  JOIN pg_namespace n ON n.oid = c.relnamespace"
	"  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = k.attname"
	"  WHERE c.relispopulated AND NOT pg_is_other_temp_schema(n.oid)"
	"   AND has_schema_privilege(n.oid, 'USAGE')"
	"   AND has_column_privilege(c.oid, a.attnum, 'SELECT')"
	"  ORDER BY up.height DESC LIMIT 1) AS target"
	" WHERE o.opcintype = $1 AND am.amname IN ('btree', 'hash') AND i.indisvalid"
	" ORDER BY target.nspname, target.relname, target.attname";

Datum
muid_suggest(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;
	text *str = PG_GETARG_TEXT_PP(0);
	Muid *ids = palloc(MUID_MAX_SUGGESTIONS * sizeof(Muid));
	int count = muid_neighbours(VARDATA_ANY(str), VARSIZE_ANY_EXHDR(str), ids);

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	for (int i = 0; i < count; i++)
	{
		Datum value = PointerGetDatum(&ids[i]);
		bool isnull = false;

		tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, &value,
							 &isnull);
	}
	return (Datum) 0;
}

static void
run_query(const char *query, Oid type, Datum value)
{
	if (SPI_execute_with_args(query, 1, &type, &value, NULL, true, 0) !=
		SPI_OK_SELECT)
		elog(ERROR, "could not execute \"%s\"", query);
}

/*
 * Only this query gets a fixed search_path.  The probes keep the caller's,
 * which functions in row-level security policies may depend on.
 */
static SPITupleTable *
find_columns(Oid type)
{
	int nest_level = NewGUCNestLevel();

	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET,
					  PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	run_query(columns_query, OIDOID, ObjectIdGetDatum(type));
	AtEOXact_GUC(true, nest_level);
	return SPI_tuptable;
}

static bool
column_holds(Oid relid, const char *column, Oid type, const char *schema,
			 Datum id)
{
	Relation rel = try_relation_open(relid, AccessShareLock);
	bool found;

	/* It may have been dropped since we listed it. */
	if (rel == NULL)
		return false;

	/*
	 * The cast makes our operator an exact match, which one that somebody has
	 * created for a domain would otherwise be.
	 */
	run_query(psprintf("SELECT FROM %s%s WHERE %s::%s OPERATOR(%s.=) $1 LIMIT 1",
					   rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE
						   ? ""
						   : "ONLY ",
					   quote_qualified_identifier(get_namespace_name(
													  RelationGetNamespace(rel)),
												  RelationGetRelationName(rel)),
					   quote_identifier(column), format_type_be_qualified(type),
					   quote_identifier(schema)),
			  type, id);
	found = SPI_processed > 0;
	SPI_freetuptable(SPI_tuptable);
	relation_close(rel, NoLock);
	return found;
}

Datum
muid_locate(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;
	Oid namespace = get_func_namespace(fcinfo->flinfo->fn_oid);
	Oid type = muid_type_in(namespace);
	char *schema = get_namespace_name(namespace);
	SPITupleTable *columns;

	InitMaterializedSRF(fcinfo, 0);
	SPI_connect();
	columns = find_columns(type);
	for (uint64 i = 0; i < columns->numvals; i++)
	{
		Datum values[4];
		bool nulls[4];

		/* The first two are the result's columns. */
		heap_deform_tuple(columns->vals[i], columns->tupdesc, values, nulls);
		if (column_holds(DatumGetObjectId(values[0]),
						 NameStr(*DatumGetName(values[1])), type, schema,
						 PG_GETARG_DATUM(0)))
			tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, values,
								 nulls);
	}
	SPI_finish();
	return (Datum) 0;
}
