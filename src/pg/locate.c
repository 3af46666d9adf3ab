/*
 * locate.c
 *	  Finding the tables that hold an id.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/tuplestore.h"

#include "pg/muid.h"
#include "pg/subtransaction.h"

PG_FUNCTION_INFO_V1(muid_locate);

/*
 * The columns to probe; $1 is the type.  Going by the operator class takes in
 * domains.  A partition's index counts for its highest ancestor that the
 * caller may read, since that is where rights and policies usually are.
 */
static const char *const columns_query =
	"SELECT DISTINCT target.*"
	" FROM pg_index i"
	" JOIN pg_opclass o ON o.oid = i.indclass[0]"
	" JOIN pg_am am ON am.oid = o.opcmethod"
	" JOIN pg_attribute k ON k.attrelid = i.indrelid AND k.attnum = i.indkey[0]"
	" CROSS JOIN LATERAL ("
	"  SELECT c.oid, a.attnum, n.nspname, c.relname, a.attname"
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

/* A row of that query.  Its names may be out of date. */
typedef struct Column
{
	Oid relid;
	AttrNumber attnum;
	const char *schema;
	const char *table;
	NameData name;
} Column;

typedef struct Search
{
	Datum id;
	Oid type;
	const char *type_name; /* these two are quoted */
	const char *schema;
} Search;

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

/* Also brings the column's name up to date. */
static bool
column_holds(Column *column, const Search *search)
{
	Relation rel = try_relation_open(column->relid, AccessShareLock);
	Form_pg_attribute attribute;
	bool found = false;

	/* The table or the column may have been dropped since we listed it. */
	if (rel == NULL)
		return false;
	attribute = TupleDescAttr(RelationGetDescr(rel), column->attnum - 1);
	if (!attribute->attisdropped)
	{
		column->name = attribute->attname;

		/*
		 * The cast makes our operator an exact match, which one that somebody
		 * has created for a domain would otherwise be.
		 */
		run_query(psprintf("SELECT FROM %s%s WHERE %s::%s OPERATOR(%s.=) $1 LIMIT 1",
						   rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE
							   ? ""
							   : "ONLY ",
						   quote_qualified_identifier(get_namespace_name(
														  RelationGetNamespace(
															  rel)),
													  RelationGetRelationName(
														  rel)),
						   quote_identifier(NameStr(column->name)),
						   search->type_name, search->schema),
				  search->type, search->id);
		found = SPI_processed > 0;
		SPI_freetuptable(SPI_tuptable);
	}
	relation_close(rel, NoLock);
	return found;
}

typedef struct Probe
{
	Column *column;
	const Search *search;
	bool found;
} Probe;

static void
run_probe(void *argument)
{
	Probe *probe = argument;

	probe->found = column_holds(probe->column, probe->search);
}

/*
 * Probes in a subtransaction that is always rolled back.  That confines an
 * error to its table, and releases the locks, of which a large schema would
 * otherwise need more than the server has.
 */
static bool
probe(Column *column, const Search *search)
{
	Probe attempt = {column, search, false};
	ErrorData *error = muid_try(run_probe, &attempt, MUID_ROLL_BACK);

	if (error == NULL)
		return attempt.found;

	/* This concerns the whole transaction, not the table. */
	if (error->sqlerrcode == ERRCODE_T_R_SERIALIZATION_FAILURE)
		ReThrowError(error);
	ereport(WARNING, (errmsg("skipping column \"%s\" of relation \"%s.%s\": %s",
							 NameStr(column->name), column->schema,
							 column->table, error->message)));
	FreeErrorData(error);
	return false;
}

Datum
muid_locate(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;
	Oid namespace = get_func_namespace(fcinfo->flinfo->fn_oid);
	Search search = {.id = PG_GETARG_DATUM(0), .type = muid_type_in(namespace)};
	SPITupleTable *columns;

	search.type_name = format_type_be_qualified(search.type);
	search.schema = quote_identifier(get_namespace_name(namespace));

	InitMaterializedSRF(fcinfo, 0);
	SPI_connect();
	columns = find_columns(search.type);
	for (uint64 i = 0; i < columns->numvals; i++)
	{
		Datum values[5];
		bool nulls[5];
		Column column;

		CHECK_FOR_INTERRUPTS();
		heap_deform_tuple(columns->vals[i], columns->tupdesc, values, nulls);
		column = (Column){DatumGetObjectId(values[0]), DatumGetInt16(values[1]),
						  NameStr(*DatumGetName(values[2])),
						  NameStr(*DatumGetName(values[3])),
						  *DatumGetName(values[4])};
		if (probe(&column, &search))
		{
			values[1] = NameGetDatum(&column.name);
			tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, values,
								 nulls);
		}
	}
	SPI_finish();
	return (Datum) 0;
}
