/*
 * backfill.c
 *	  Runs the backfill's batches, with progress and a limit on their rate.
 *
 * A unit is one column of one table or partition.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "migrate/migrate.h"

#define SECONDS_BETWEEN_REPORTS 5

/* Work is measured in blocks of the tables as they were at the start. */
typedef struct Progress
{
	double total;
	double done; /* in the units before this one */
	uint64_t rows;

	/* After the first batch, which passes over an earlier run's work. */
	double first_block;
	double first_time;
	double next_report;
} Progress;

typedef struct Unit
{
	const char *number;
	const char *name;
	double blocks;
} Unit;

static double
number_at(const PGresult *result, int row, int column)
{
	return strtod(PQgetvalue(result, row, column), NULL);
}

static void
report(Progress *progress, const Unit *unit, double block)
{
	double done = progress->done + (block < unit->blocks ? block : unit->blocks);
	double now = seconds_now();
	uint64_t left;

	if (progress->next_report == 0)
	{
		progress->first_block = done;
		progress->first_time = now;
		progress->next_report = now + 1;
	}
	if (now < progress->next_report || done <= progress->first_block)
		return;
	progress->next_report = now + SECONDS_BETWEEN_REPORTS;
	left = (uint64_t) ((progress->total - done) * (now - progress->first_time) /
					   (done - progress->first_block));
	say("filling %s: %d%% of all tables, %" PRIu64 " rows, %" PRIu64
		":%02d:%02d left",
		unit->name, (int) (100 * done / progress->total), progress->rows,
		left / 3600, (int) (left / 60 % 60), (int) (left % 60));
}

/* Goes through a unit once.  Returns false if rows were locked, and left out. */
static bool
run_pass(const Options *options, const char *search, const Unit *unit,
		 Progress *progress)
{
	uint64_t size = options->batch_size;
	char size_text[24];
	char after[32] = "(0,0)";
	bool complete = true;
	bool more = true;

	/* Spread the work over each second. */
	if (options->max_rate > 0 && options->max_rate / 10 < size)
		size = options->max_rate / 10 + 1;
	(void) snprintf(size_text, sizeof(size_text), "%" PRIu64, size);

	while (more)
	{
		double start = seconds_now();
		PGresult *batch =
			db_query("SELECT found_rows, updated, held_up_writers, last_row, last_block "
					 "FROM pg_temp.batch($1, $2, $3, $4)",
					 PARAMS(unit->number, search, after, size_text));
		double took = seconds_now() - start;
		double found = number_at(batch, 0, 0);
		double updated = number_at(batch, 0, 1);

		if (PQgetisnull(batch, 0, 1))
		{
			sleep_for(0.2);
			wait_for_holders(false);
		}
		else
		{
			more = found == (double) size;
			complete &= updated == found;
			progress->rows += (uint64_t) updated;
			(void) snprintf(after, sizeof(after), "%s", PQgetvalue(batch, 0, 3));
			if (updated > 0)
				report(progress, unit, number_at(batch, 0, 4));

			/* If writers had to wait, they get the table for as long. */
			if (more && *PQgetvalue(batch, 0, 2) == 't')
				sleep_for(took < 0.2 ? took : 0.2);
			if (options->max_rate > 0)
				sleep_for(start + updated / (double) options->max_rate -
						  seconds_now());
		}
		PQclear(batch);
	}
	return complete;
}

/* Takes rows of the type bad_rows.  If there are any, prints them and fails. */
void
refuse_bad_rows(PGresult *groups)
{
	int count = PQntuples(groups);

	for (int i = 0; i < count; i++)
	{
		say("%s", PQgetvalue(groups, i, 0));
		say("muid-migrate: error: %s", PQgetvalue(groups, i, 1));
		say("muid-migrate: hint: %s", PQgetvalue(groups, i, 2));
	}
	PQclear(groups);
	if (count > 0)
		exit_with_failure();
}

void
backfill(const Options *options, const char *search)
{
	/* Updating a row for its first column fills the others too. */
	PGresult *units =
		db_query("SELECT unit_number, format('%s.%I', relation, name), is_first_of_table::int * "
				 "pg_relation_size(relation) / current_setting('block_size')::int "
				 "FROM backfill_unit ORDER BY unit_number",
				 NO_PARAMS);
	bool recent = strcmp(search, "recent") == 0;
	Progress progress = {0};

	for (int i = 0; i < PQntuples(units); i++)
		progress.total += number_at(units, i, 2);
	for (int i = 0; i < PQntuples(units); i++)
	{
		Unit unit = {PQgetvalue(units, i, 0), PQgetvalue(units, i, 1),
					 number_at(units, i, 2)};

		if (!recent)
			say("%s %s", strcmp(search, "check") == 0 ? "checking" : "filling",
				unit.name);

		/* The switch itself sees to recent rows that are locked. */
		for (int pass = 1;
			 !run_pass(options, search, &unit, &progress) && !recent; pass++)
		{
			if (pass == 4)
				say("waiting for locked rows of %s", unit.name);
			sleep_for(pass < 4 ? 0.05 : 1);
		}
		progress.done += unit.blocks;
		if (!recent)
			refuse_bad_rows(
				db_query("SELECT * FROM pg_temp.rows_without_id($1, true)",
						 PARAMS(unit.number)));
	}
	PQclear(units);
}
