/*
 * wait.c
 *	  Waiting, without holding anyone up.
 */
#include "postgres_fe.h"

#include <time.h>

#include "common/logging.h"

#include "migrate/migrate.h"

double
seconds_now(void)
{
	struct timespec now;

	(void) clock_gettime(CLOCK_MONOTONIC, &now);
	return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

void
sleep_for(double seconds)
{
	struct timespec length = {(time_t) seconds, 0};

	length.tv_nsec = (long) ((seconds - (double) length.tv_sec) * 1e9);
	if (seconds > 0)
		(void) nanosleep(&length, NULL);
}

/*
 * Waits for the end of the transactions that now hold one of the tables.  To
 * queue for a lock behind a long one would stop everyone who came after us.
 */
void
wait_for_holders(bool readers_too)
{
	char *holders =
		db_text("SELECT pg_temp.holders($1)", PARAMS(sql_boolean(readers_too)));
	double start = seconds_now();
	double next_message = 1;
	char *running;

	while ((running = db_text("SELECT pg_temp.still_running($1)",
							  PARAMS(holders))) != NULL)
	{
		double waited = seconds_now() - start;

		if (waited >= next_message)
		{
			pg_log_info("waiting for a long transaction to end: %s", running);
			next_message += 60;
		}
		free(running);
		sleep_for(waited < 1 ? 0.005 : 0.2);
	}
	free(holders);
}

/* Waits until a query that names standbys gives null. */
static void
wait_while_named(const char *reason, const char *sql, int nparams,
				 const char *const *params)
{
	double next_message = 0;
	char *standbys;

	while ((standbys = db_text(sql, nparams, params)) != NULL)
	{
		if (seconds_now() >= next_message)
		{
			pg_log_info("%s: %s", reason, standbys);
			next_message = seconds_now() + 60;
		}
		free(standbys);
		sleep_for(0.2);
	}
}

/* Waits until no standby is more than so many seconds behind. */
void
wait_for_standbys(const char *max_lag)
{
	wait_while_named("waiting for a standby to catch up",
					 "SELECT pg_temp.lagging_standbys($1)", PARAMS(max_lag));
}

/* After the switch, a snapshot from before the backfill would see null keys. */
void
wait_for_old_snapshots(void)
{
	wait_while_named("waiting for transactions from before the backfill to end on a standby (--accept standbys does not wait)",
					 "SELECT pg_temp.standbys_with_old_snapshots()", NO_PARAMS);
}
