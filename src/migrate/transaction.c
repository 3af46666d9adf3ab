/*
 * transaction.c
 *	  Runs the statements that change the schema, with or without table locks.
 */
#include "postgres_fe.h"

#include "common/logging.h"

#include "migrate/migrate.h"

#define SECONDS_BETWEEN_BACKFILLS 0.5
#define SECONDS_BETWEEN_MESSAGES 30

/* The number varies an attempt's order of locks; it need not be large. */
#define ATTEMPT_NUMBERS 100000

/* Runs the statements that a query gives, each in its own transaction. */
void
run_steps(const char *sql)
{
	PGresult *steps = db_query(sql, NO_PARAMS);

	db_run("SELECT pg_temp.use_user_settings()", NO_PARAMS);
	for (int i = 0; i < PQntuples(steps); i++)
	{
		pg_log_info("step %d of %d: %s", i + 1, PQntuples(steps),
					PQgetvalue(steps, i, 0));
		db_run(PQgetvalue(steps, i, 0), NO_PARAMS);
	}
	db_run("SELECT pg_temp.use_own_settings()", NO_PARAMS);
	PQclear(steps);
}

/* Does beforehand all that would otherwise be done with the tables locked. */
static void
get_ready(const Options *options, const char *transaction)
{
	if (db_true("SELECT pg_temp.needs_check($1)", PARAMS(transaction)))
		check_links(options);
	if (strcmp(transaction, "finish") == 0)
	{
		db_run("BEGIN ISOLATION LEVEL REPEATABLE READ", NO_PARAMS);
		refuse_bad_rows(db_query("SELECT * FROM pg_temp.settle_unclaimed_pairs()",
								 NO_PARAMS));
		db_run("COMMIT", NO_PARAMS);
	}
	db_run("SELECT pg_temp.draft($1)", PARAMS(transaction));
}

/* Tries a transaction of run.sql until it gets its locks. */
void
run_locked(const Options *options, const char *transaction, const char *outcome)
{
	bool locks = db_true("SELECT pg_temp.takes_locks($1)", PARAMS(transaction));
	char *milliseconds = NULL;
	double next_backfill = 0;
	double next_message = 0;

	for (unsigned attempt = 0; milliseconds == NULL; attempt++)
	{
		char number[16];
		double start;

		get_ready(options, transaction);
		if (locks)
			wait_for_holders(true);
		if (strcmp(transaction, "switch") == 0 && seconds_now() > next_backfill)
		{
			backfill(options, "recent");
			next_backfill = seconds_now() + SECONDS_BETWEEN_BACKFILLS;
		}
		(void) snprintf(number, sizeof(number), "%u", attempt % ATTEMPT_NUMBERS);
		start = seconds_now();
		milliseconds = db_text("SELECT pg_temp.attempt($1, $2)",
							   PARAMS(transaction, number));
		if (milliseconds != NULL)
			break;
		if (start > next_message)
		{
			pg_log_info(
				"the tables are busy; letting their users through, and trying again");
			next_message = start + SECONDS_BETWEEN_MESSAGES;
		}
		sleep_for(seconds_now() - start);
	}
	if (locks)
	{
		/* Scripts may rely on this line, so it has no prefix. */
		(void) fprintf(stderr, "%s, with the tables locked for %s ms\n",
					   outcome, milliseconds);
	}
	free(milliseconds);
}
