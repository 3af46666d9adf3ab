/*
 * muid.h
 *	  The muid type as the function manager sees it.
 */
#ifndef MUID_PG_MUID_H
#define MUID_PG_MUID_H

#include "access/htup_details.h"
#include "datatype/timestamp.h"
#include "funcapi.h"

#include "core/codec.h"

#define DatumGetMuidP(datum) ((const Muid *) DatumGetPointer(datum))
#define PG_GETARG_MUID_P(n) DatumGetMuidP(PG_GETARG_DATUM(n))
#define PG_RETURN_MUID_P(id) PG_RETURN_POINTER(id)

static inline Muid *
muid_new(MuidFields fields)
{
	Muid *id = palloc(sizeof(Muid));

	muid_pack(fields, id);
	return id;
}

/* The result of a function with OUT parameters. */
static inline Datum
muid_return_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls)
{
	TupleDesc tupdesc;

	if (get_call_result_type(fcinfo, NULL, &tupdesc) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return HeapTupleGetDatum(heap_form_tuple(tupdesc, values, nulls));
}

/* type.c */
extern Oid muid_type_in(Oid namespace);
extern char *muid_to_cstring(const Muid *id);

/* time.c */
#define MUID_LAST_TIME_TEXT "2321-09-25 13:06:13.925556 UTC"

extern TimestampTz muid_ns_to_time(uint64 ns);
extern uint64 muid_time_to_ns(TimestampTz time);
extern MuidFields muid_time_bound(TimestampTz time, bool last);
extern bool muid_exact_bound(TimestampTz time, bool upper, bool inclusive,
							 MuidFields *bound);

#endif /* MUID_PG_MUID_H */
