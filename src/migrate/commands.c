/*
 * commands.c
 *	  plan, prepare, status, switch and abort.
 */
#include <stdlib.h>
#include <string.h>

#include "migrate/migrate.h"

/* The server takes a moment to notice that an earlier run was killed. */
#define SECONDS_TO_WAIT_FOR_CLAIM 5

static char *root;	  /* the table's OID */
static char *schemas; /* the user's search_path */
static char *table;	  /* the table's full name */

static void
read_state(const Options *options)
{
	db_run("SELECT pg_temp.open_job($1, $2, $3)",
		   PARAMS(options->command, root, schemas));
	db_run("SELECT pg_temp.discover()", NO_PARAMS);
}

static bool
stage_is(const char *stage)
{
	return db_true("SELECT stage = $1 FROM job", PARAMS(stage));
}

static bool
is_switched(void)
{
	return stage_is("switched") || stage_is("done");
}

static void
claim(void)
{
	double deadline = seconds_now() + SECONDS_TO_WAIT_FOR_CLAIM;

	/* Waiting in the server would deadlock with a concurrent index build. */
	while (!db_true("SELECT pg_temp.claim_table($1)", PARAMS(root)))
	{
		char *other = db_text("SELECT pg_temp.claimant($1)", PARAMS(root));

		if (other != NULL && seconds_now() > deadline)
			fatal("another muid-migrate is working on %s, as server process %s",
				  table, other);
		free(other);
		sleep_for(0.1);
	}
}

static void
open_job(const Options *options, bool alone)
{
	root = db_text("SELECT $1::pg_catalog.regclass::pg_catalog.oid",
				   PARAMS(options->table));
	schemas = db_text("SELECT pg_catalog.current_schemas(false)", NO_PARAMS);
	db_run("SET standard_conforming_strings = on", NO_PARAMS);
	db_load(migrate_script);
	table = db_text("SELECT $1::regclass", PARAMS(root));
	if (alone)
		claim();
	read_state(options);
}

static void
review(void)
{
	db_run("SELECT pg_temp.create_session_convert()", NO_PARAMS);
	db_run("SELECT pg_temp.review()", NO_PARAMS);
}

static void
accept_options(const Options *options)
{
	if (is_switched())
		fatal("the key of %s is a muid already", table);
	db_run("SELECT pg_temp.set_options($1, $2, $3, $4, $5)",
		   PARAMS(options->time, options->zone, options->fallback_time,
				  options->from, options->epoch));
	review();
}

/* Prints a heading and the rows of a query, if it has any. */
static void
print_rows(const char *heading, const char *before, const char *after,
		   const char *sql)
{
	PGresult *rows = db_query(sql, NO_PARAMS);

	if (PQntuples(rows) > 0)
		(void) fputs(heading, stdout);
	for (int i = 0; i < PQntuples(rows); i++)
		(void) printf("%s%s%s\n", before, PQgetvalue(rows, i, 0), after);
	PQclear(rows);
}

static void
print_warnings(const char *sql)
{
	PGresult *warnings = db_query(sql, NO_PARAMS);

	for (int i = 0; i < PQntuples(warnings); i++)
		say("muid-migrate: warning: %s", PQgetvalue(warnings, i, 0));
	PQclear(warnings);
}

/* Runs the statements that a query gives, each in its own transaction. */
static void
run_steps(const char *sql)
{
	PGresult *steps = db_query(sql, NO_PARAMS);

	db_run("SELECT pg_temp.use_user_settings()", NO_PARAMS);
	for (int i = 0; i < PQntuples(steps); i++)
	{
		say("step %d of %d: %s", i + 1, PQntuples(steps),
			PQgetvalue(steps, i, 0));
		db_run(PQgetvalue(steps, i, 0), NO_PARAMS);
	}
	db_run("SELECT pg_temp.use_own_settings()", NO_PARAMS);
	PQclear(steps);
}

/* Tries a transaction of run.sql until it gets its locks. */
static void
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

		if (locks)
			wait_for_holders(true);
		if (strcmp(transaction, "switch") == 0 && seconds_now() > next_backfill)
		{
			backfill(options, "recent");
			next_backfill = seconds_now() + 0.5;
		}
		(void) snprintf(number, sizeof(number), "%u", attempt % 100000);
		start = seconds_now();
		milliseconds = db_text("SELECT pg_temp.attempt($1, $2)",
							   PARAMS(transaction, number));
		if (milliseconds != NULL)
			break;
		if (start > next_message)
		{
			say("the tables are busy; letting their users through, and trying again");
			next_message = start + 30;
		}
		sleep_for(seconds_now() - start);
	}
	if (locks)
		say("%s, with the tables locked for %s ms", outcome, milliseconds);
	free(milliseconds);
}

void
run_plan(const Options *options)
{
	open_job(options, false);
	accept_options(options);
	print_rows("Tables\n", "  ", "", "SELECT pg_temp.table_lines()");
	print_rows("\nWhat the application must mind\n", "  ", "",
			   "SELECT pg_temp.warnings()");
	print_rows("\n-- prepare: one short transaction\n", "", ";",
			   "SELECT unnest(pg_temp.statements_of('add'))");
	print_rows("\n-- prepare: indexes of an earlier run that are of no use\n",
			   "", ";", "SELECT pg_temp.drop_index_statements()");
	print_rows("\n-- prepare: the backfill, in batches, without your triggers\n",
			   "", ";", "SELECT pg_temp.backfill_lines()");
	print_rows("\n-- prepare: beside readers and writers\n", "", ";",
			   "SELECT pg_temp.build_statements()");
	print_rows("\n-- switch: one short transaction, which also drops the triggers and functions above\n",
			   "", ";", "SELECT unnest(pg_temp.statements_of('switch'))");
	print_rows("\n-- switch: afterwards, beside readers and writers\n", "", ";",
			   "SELECT pg_temp.task_statements() "
			   "UNION ALL SELECT unnest(pg_temp.statements_of('finish'))");
	refuse_bad_rows(db_query("SELECT * FROM pg_temp.all_bad_rows()", NO_PARAMS));
}

void
run_prepare(const Options *options)
{
	open_job(options, true);
	accept_options(options);
	refuse_bad_rows(
		db_query("SELECT * FROM pg_temp.rows_breaking_checks()", NO_PARAMS));
	print_warnings("SELECT pg_temp.warnings()");
	if (!db_true("SELECT pg_temp.shadows_are_current()", NO_PARAMS))
	{
		run_locked(options, "add", "added the new columns");
		read_state(options);
	}
	run_steps("SELECT pg_temp.drop_index_statements()");
	backfill(options, "fill");
	run_steps("SELECT pg_temp.build_statements()");

	/* DDL may have come meanwhile. */
	read_state(options);
	db_run("SELECT pg_temp.need_prepared()", NO_PARAMS);
	(void) printf("%s is ready to switch\n", table);
}

void
run_status(const Options *options)
{
	open_job(options, false);
	if (stage_is("new"))
		(void) printf("%s: not started\n", table);
	else if (stage_is("done"))
		(void) printf("%s: done; its key is a muid\n", table);
	else if (stage_is("switched"))
		(void) printf("%s: switched; \"switch\" has yet to validate the constraints\n",
					  table);
	else if (db_true("SELECT pg_temp.is_prepared()", NO_PARAMS))
		(void) printf("%s: ready to switch\n", table);
	else
	{
		(void) printf("%s: \"prepare\" has not finished\n", table);
		print_rows("", "  ", "", "SELECT pg_temp.progress_lines()");
	}
	print_rows("", "  muid-migrate is working on it, as server process ", "",
			   "SELECT pid FROM job, pg_temp.claimant(root) AS pid WHERE pid > 0");
}

void
run_switch(const Options *options)
{
	open_job(options, true);
	if (!is_switched())
	{
		db_run("SELECT pg_temp.need_prepared()", NO_PARAMS);
		review();
		print_warnings("SELECT pg_temp.warnings()");

		/* Only a job of release 1.1 can be prepared without these. */
		if (db_true("SELECT bool_or(is_valid IS NULL) FROM not_null_check",
					NO_PARAMS))
			run_locked(options, "add checks", "added checks for NOT NULL");
		run_steps("SELECT pg_temp.validate_check_statements()");

		backfill(options, "check");
		run_locked(options, "switch", "switched");
		read_state(options);
	}
	if (stage_is("switched"))
	{
		print_warnings("SELECT pg_temp.task_warnings()");
		run_steps("SELECT pg_temp.task_statements()");
		run_locked(options, "finish", "joined the partitions' foreign keys");
	}
	(void) printf("the key of %s is a muid\n", table);
}

void
run_abort(const Options *options)
{
	open_job(options, true);
	if (is_switched())
		fatal("the key of %s is a muid already, which cannot be undone", table);
	if (stage_is("preparing"))
		run_locked(options, "abort", "removed the new columns");
	(void) printf("%s is as it was\n", table);
}
