/*
 * calendar.c
 *	  Dividing time into steps that follow the calendar.
 *
 * Steps are numbered in local time, and each bound is converted on its own.  A
 * day without a midnight then starts late without moving the days after it.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/timestamp.h"

#include "pg/partition/partition.h"

/* Days count from 2000-01-03, a Monday, so that steps of seven are weeks. */
#define FIRST_MONDAY 2

#define MAX_STEP_YEARS 100

static int64
divide_down(int64 a, int64 b)
{
	return a / b - (a % b < 0);
}

/* Also spells "24 hours" as the day that it means here. */
void
muid_check_step(Interval *step)
{
	if (step->month == 0 && step->day == 0 && step->time % USECS_PER_DAY == 0)
		*step = (Interval){.day = (int32) (step->time / USECS_PER_DAY)};

	if ((step->month != 0) + (step->day != 0) + (step->time != 0) != 1 ||
		step->month < 0 || step->month > MAX_STEP_YEARS * MONTHS_PER_YEAR ||
		step->day < 0 || step->day > MAX_STEP_YEARS * DAYS_PER_YEAR ||
		(step->time != 0 &&
		 (step->time < USECS_PER_SEC || USECS_PER_DAY % step->time != 0)))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("step does not follow the calendar"),
				 errdetail("It must be whole months or whole days, up to %d years, or divide a day into equal parts of at least a second.",
						   MAX_STEP_YEARS)));
}

static TimestampTz
start_of(const Interval *step, int64 number)
{
	Timestamp local = number * step->time;

	if (step->month != 0)
	{
		int months = (int) (number * step->month);

		local =
			(date2j(months / MONTHS_PER_YEAR, months % MONTHS_PER_YEAR + 1, 1) -
			 POSTGRES_EPOCH_JDATE) *
			USECS_PER_DAY;
	}
	else if (step->day != 0)
		local = (number * step->day + FIRST_MONDAY) * USECS_PER_DAY;
	return DatumGetTimestampTz(
		DirectFunctionCall1(timestamp_timestamptz, TimestampGetDatum(local)));
}

static int64
number_of(const Interval *step, TimestampTz time)
{
	Timestamp local = DatumGetTimestamp(
		DirectFunctionCall1(timestamptz_timestamp, TimestampTzGetDatum(time)));
	int64 days = divide_down(local, USECS_PER_DAY);
	int64 number;

	if (step->month != 0)
	{
		int year, month, day;

		j2date((int) days + POSTGRES_EPOCH_JDATE, &year, &month, &day);
		number = (year * MONTHS_PER_YEAR + month - 1) / step->month;
	}
	else if (step->day != 0)
		number = divide_down(days - FIRST_MONDAY, step->day);
	else
		number = divide_down(local, step->time);

	/* Around a change of the zone's offset, local times are out of order. */
	while (start_of(step, number) > time)
		number--;
	while (start_of(step, number + 1) <= time)
		number++;
	return number;
}

/* The bounds of the step that a time lies in. */
TimestampTz
muid_step_start(const Interval *step, TimestampTz time)
{
	return start_of(step, number_of(step, time));
}

TimestampTz
muid_step_end(const Interval *step, TimestampTz time)
{
	return start_of(step, number_of(step, time) + 1);
}
