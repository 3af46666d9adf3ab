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
read_state(void)
{
	db_run("SELECT pg_temp.open_job($1, $2)", PARAMS(root, schemas));
	db_run("SELECT pg_temp.survey()", NO_PARAMS);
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
	while (!db_true("SELECT pg_temp.claim($1)", PARAMS(root)))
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
	db_run(migrate_script, NO_PARAMS);
	table = db_text("SELECT $1::regclass", PARAMS(root));
	if (alone)
		claim();
	read_state();
}

static void
accept_options(const Options *options)
{
	if (is_switched())
		fatal("the key of %s is a muid already", table);
	db_run("SELECT pg_temp.set_options($1, $2, $3, $4)",
		   PARAMS(options->time, options->zone, options->from, options->epoch));
	db_run("SELECT pg_temp.review(true)", NO_PARAMS);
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

/* Runs the statements that a query gives, each in its own transaction. */
static void
run_steps(const char *sql)
{
	PGresult *steps = db_query(sql, NO_PARAMS);

	db_run("SELECT set_config('search_path', path, false) FROM job", NO_PARAMS);
	for (int i = 0; i < PQntuples(steps); i++)
	{
		say("step %d of %d: %s", i + 1, PQntuples(steps),
			PQgetvalue(steps, i, 0));
		db_run(PQgetvalue(steps, i, 0), NO_PARAMS);
	}
	db_run("SET search_path = pg_catalog, pg_temp", NO_PARAMS);
	PQclear(steps);
}

/* Tries a task of locks.sql until it gets its locks. */
static void
run_locked(const Options *options, const char *task, const char *outcome)
{
	bool locks = db_true("SELECT pg_temp.takes_locks($1)", PARAMS(task));
	char *milliseconds = NULL;
	double next_backfill = 0;
	double next_message = 0;

	for (unsigned attempt = 0; milliseconds == NULL; attempt++)
	{
		char number[16];
		double start;

		if (locks)
			wait_for_holders(true);
		if (strcmp(task, "switch") == 0 && seconds_now() > next_backfill)
		{
			backfill(options, "recent");
			next_backfill = seconds_now() + 0.5;
		}
		(void) snprintf(number, sizeof(number), "%u", attempt % 100000);
		start = seconds_now();
		milliseconds =
			db_text("SELECT pg_temp.attempt($1, $2)", PARAMS(task, number));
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
	read_state();
}

void
run_plan(const Options *options)
{
	open_job(options, false);
	accept_options(options);
	print_rows("Tables\n", "  ", "",
			   "SELECT format('%s (%s): %s rows', top, "
			   "string_agg(quote_ident(name), ', ' ORDER BY place), "
			   "pg_temp.count_rows(top, false)) "
			   "FROM columns GROUP BY top ORDER BY min(place)");
	print_rows("\nWhat the application must mind\n", "  ", "",
			   "SELECT pg_temp.notes()");
	print_rows("\n-- prepare: one short transaction\n", "", ";",
			   "SELECT pg_temp.add_steps()");
	print_rows("\n-- prepare: the backfill, in batches, without your triggers\n",
			   "", ";",
			   "SELECT format('UPDATE %s SET %I = NULL WHERE %s', top, shadow, "
			   "pg_temp.is_pending(name, shadow)) FROM columns ORDER BY place");
	print_rows("\n-- prepare: beside readers and writers\n", "", ";",
			   "SELECT pg_temp.build_steps() "
			   "UNION ALL SELECT pg_temp.analyze_steps()");
	print_rows("\n-- switch: one short transaction, which also drops the triggers and functions above\n",
			   "", ";", "SELECT pg_temp.switch_steps()");
	print_rows("\n-- switch: afterwards, beside readers and writers\n", "", ";",
			   "SELECT jsonb_array_elements_text((steps->'validate') || "
			   "(steps->'finish')) FROM pg_temp.remaining_steps() AS steps");
}

void
run_prepare(const Options *options)
{
	open_job(options, true);
	accept_options(options);
	if (db_true("SELECT EXISTS (SELECT pg_temp.add_steps())", NO_PARAMS))
		run_locked(options, "add", "added the new columns");
	backfill(options, "fill");
	run_steps("SELECT pg_temp.build_steps() "
			  "UNION ALL SELECT pg_temp.analyze_steps()");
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
		print_rows("", "  ", " rows to fill",
				   "SELECT format('%s: %s', top, pg_temp.count_rows(top, true)) "
				   "FROM columns GROUP BY top ORDER BY min(place)");
		print_rows("", "  ", " indexes and checks to build",
				   "SELECT count(*) FROM pg_temp.build_steps() AS step "
				   "WHERE step NOT LIKE 'DROP %'");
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
		db_run("SELECT pg_temp.need_prepared(), pg_temp.review(true)",
			   NO_PARAMS);
		backfill(options, "check");
		run_locked(options, "switch", "switched");
	}
	if (stage_is("switched"))
	{
		run_steps(
			"SELECT jsonb_array_elements_text(remaining->'validate') FROM job");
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
