/*
 * time.c
 *	  Between ids and times.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"

#include "core/number.h"
#include "pg/generator/shared.h"
#include "pg/muid.h"

PG_FUNCTION_INFO_V1(muid_time);
PG_FUNCTION_INFO_V1(muid_to_timestamp);
PG_FUNCTION_INFO_V1(muid_to_date);
PG_FUNCTION_INFO_V1(muid_bound_timestamptz);
PG_FUNCTION_INFO_V1(muid_bound_timestamp);
PG_FUNCTION_INFO_V1(muid_bound_date);
PG_FUNCTION_INFO_V1(muid_min);
PG_FUNCTION_INFO_V1(muid_max);
PG_FUNCTION_INFO_V1(muid_at);
PG_FUNCTION_INFO_V1(gen_muid_at);
PG_FUNCTION_INFO_V1(muid_inspect);
PG_FUNCTION_INFO_V1(make_muid);

/* The times of the first and the last id. */
#define FIRST_TIME ((UNIX_EPOCH_JDATE - POSTGRES_EPOCH_JDATE) * USECS_PER_DAY)
#define LAST_TIME (FIRST_TIME + (int64) (MUID_LAST_TIMESTAMP / MUID_NS_PER_US))

#define SLOTS_PER_US ((int64) (MUID_NS_PER_US * MUID_SLOTS_PER_NS))

TimestampTz
muid_ns_to_time(uint64 ns)
{
	return FIRST_TIME + (int64) (ns / MUID_NS_PER_US);
}

/* The first nanosecond of a time; an error if no id has that time. */
uint64
muid_time_to_ns(TimestampTz time)
{
	if (time < FIRST_TIME || time > LAST_TIME)
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				 errmsg("timestamp \"%s\" is out of range for type %s",
						timestamptz_to_str(time), "muid"),
				 errdetail("Ids have times from 1970-01-01 00:00:00 UTC to %s.",
						   MUID_LAST_TIME_TEXT)));
	return (uint64) (time - FIRST_TIME) * MUID_NS_PER_US;
}

/* The first or last id of a microsecond, or the nearest id there is. */
MuidFields
muid_time_bound(TimestampTz time, bool last)
{
	if (time < FIRST_TIME)
		return (MuidFields){0, 0};
	if (time > LAST_TIME)
		return muid_last_until(MUID_LAST_TIMESTAMP);
	if (last)
		return muid_last_until(muid_time_to_ns(time) + MUID_NS_PER_US - 1);
	return (MuidFields){muid_time_to_ns(time), 0};
}

/*
 * The first id after a time, or with "upper" the last id before it; ids of
 * that very time count if "inclusive".  Returns false if there is none.
 */
bool
muid_exact_bound(TimestampTz time, bool upper, bool inclusive, MuidFields *bound)
{
	if (!inclusive && !TIMESTAMP_NOT_FINITE(time))
		time += upper ? -1 : 1;
	*bound = muid_time_bound(time, upper);
	return upper ? time >= FIRST_TIME : time <= LAST_TIME;
}

Datum
muid_time(PG_FUNCTION_ARGS)
{
	PG_RETURN_TIMESTAMPTZ(muid_ns_to_time(muid_timestamp(PG_GETARG_MUID_P(0))));
}

Datum
muid_to_timestamp(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall1(timestamptz_timestamp, muid_time(fcinfo));
}

Datum
muid_to_date(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall1(timestamptz_date, muid_time(fcinfo));
}

static Datum
return_bound(FunctionCallInfo fcinfo, TimestampTz time)
{
	MuidFields bound;

	if (!muid_exact_bound(time, PG_GETARG_BOOL(1), PG_GETARG_BOOL(2), &bound))
		PG_RETURN_NULL();
	PG_RETURN_MUID_P(muid_new(bound));
}

/*
 * A comparison takes a local time that the cast would find out of range.  No
 * zone is over a week from UTC, so further than that from all ids, we skip it.
 */
static Datum
return_local_bound(FunctionCallInfo fcinfo, double local, PGFunction cast)
{
	if (local < (double) (FIRST_TIME - 8 * USECS_PER_DAY))
		return return_bound(fcinfo, DT_NOBEGIN);
	if (local > (double) (LAST_TIME + 8 * USECS_PER_DAY))
		return return_bound(fcinfo, DT_NOEND);
	return return_bound(fcinfo,
						DatumGetTimestampTz(
							DirectFunctionCall1(cast, PG_GETARG_DATUM(0))));
}

Datum
muid_bound_timestamptz(PG_FUNCTION_ARGS)
{
	return return_bound(fcinfo, PG_GETARG_TIMESTAMPTZ(0));
}

Datum
muid_bound_timestamp(PG_FUNCTION_ARGS)
{
	return return_local_bound(fcinfo, (double) PG_GETARG_TIMESTAMP(0),
							  timestamp_timestamptz);
}

Datum
muid_bound_date(PG_FUNCTION_ARGS)
{
	return return_local_bound(fcinfo,
							  date2timestamp_no_overflow(PG_GETARG_DATEADT(0)),
							  date_timestamptz);
}

Datum
muid_min(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(muid_new(muid_time_bound(PG_GETARG_TIMESTAMPTZ(0), false)));
}

Datum
muid_max(PG_FUNCTION_ARGS)
{
	PG_RETURN_MUID_P(muid_new(muid_time_bound(PG_GETARG_TIMESTAMPTZ(0), true)));
}

static Muid *
id_at_slot(TimestampTz time, int64 slot)
{
	Muid *id = palloc(sizeof(Muid));

	if (!muid_at_slot(muid_time_to_ns(time), 1, (uint64) slot, id))
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				 errmsg("slot %lld of timestamp \"%s\" is past the last muid",
						(long long) slot, timestamptz_to_str(time))));
	return id;
}

Datum
muid_at(PG_FUNCTION_ARGS)
{
	int64 slot = PG_GETARG_INT64(1);

	if (slot < 0 || slot >= SLOTS_PER_US)
		ereport(ERROR, (errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
						errmsg("slot %lld is out of range", (long long) slot),
						errdetail("A microsecond has slots 0 to %lld.",
								  (long long) SLOTS_PER_US - 1)));
	PG_RETURN_MUID_P(id_at_slot(PG_GETARG_TIMESTAMPTZ(0), slot));
}

Datum
gen_muid_at(PG_FUNCTION_ARGS)
{
	TimestampTz time = PG_GETARG_TIMESTAMPTZ(0);
	uint64 count = pg_atomic_fetch_add_u64(&muid_shared()->backfill_count, 1);

	/* The bound cuts the very last microsecond short. */
	uint64 slots = muid_slot(muid_time_bound(time, true), MUID_NS_PER_US) + 1;

	PG_RETURN_MUID_P(id_at_slot(time, (int64) (count % slots)));
}

Datum
muid_inspect(PG_FUNCTION_ARGS)
{
	const Muid *id = PG_GETARG_MUID_P(0);
	MuidFields fields = muid_unpack(id);
	char digits[MAXINT8LEN + 1];
	Datum values[4];

	/* There is no direct way from uint64 to numeric. */
	digits[pg_ulltoa_n(fields.timestamp, digits)] = '\0';

	values[0] = TimestampTzGetDatum(muid_ns_to_time(fields.timestamp));
	values[1] =
		DirectFunctionCall3(numeric_in, CStringGetDatum(digits),
							ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
	values[2] = Int32GetDatum(fields.discriminator);
	values[3] = Int32GetDatum(muid_checksum(id));
	return muid_return_row(fcinfo, values, (bool[lengthof(values)]){0});
}

Datum
make_muid(PG_FUNCTION_ARGS)
{
	/* Without trailing zeros, only a whole number is all digits. */
	char *digits = numeric_normalize(PG_GETARG_NUMERIC(0));
	int32 discriminator = PG_GETARG_INT32(1);
	uint64_t timestamp;
	int32 limit;

	if (!muid_parse_number(digits, MUID_LAST_TIMESTAMP, &timestamp))
		ereport(ERROR,
				(errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				 errmsg("nanosecond count is out of range for type %s", "muid"),
				 errdetail("It must be a whole number from 0 to %llu.",
						   (unsigned long long) MUID_LAST_TIMESTAMP)));

	limit = muid_last_until(timestamp).discriminator;
	if (discriminator < 0 || discriminator > limit)
		ereport(ERROR,
				(errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				 errmsg("discriminator %d is out of range", discriminator),
				 errdetail("It must be from 0 to %d.", limit)));

	PG_RETURN_MUID_P(muid_new((MuidFields){timestamp, (uint16) discriminator}));
}
