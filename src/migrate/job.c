/*
 * job.c
 *	  Connects, and tells the SQL files which job the user has asked for.
 */
#include "postgres_fe.h"

#include "common/logging.h"

#include "migrate/migrate.h"

/* The server takes a moment to notice that an earlier run was killed. */
#define SECONDS_TO_WAIT_FOR_CLAIM 5

static char *name;
static char *tables_as_given;

/* Each --table, as an array of text. */
static char *
list_tables(const Options *options)
{
	char *tables = NULL;

	for (int i = 0; i < options->key_count; i++)
	{
		char *earlier = tables;

		tables =
			db_text("SELECT pg_catalog.array_append($1::pg_catalog.text[], $2)",
					PARAMS(earlier, options->keys[i].table));
		free(earlier);
	}
	return tables;
}

void
open_job(const Options *options)
{
	char *before =
		options->before_file ? read_text_file(options->before_file) : NULL;
	char *after =
		options->after_file ? read_text_file(options->after_file) : NULL;
	char *tables;
	char *schemas;

	db_connect(&options->connection);
	tables_as_given = list_tables(options);

	/* These two need the user's search_path, which our SQL files replace. */
	tables = db_text("SELECT $1::pg_catalog.regclass[]::pg_catalog.oid[]",
					 PARAMS(tables_as_given));
	schemas = db_text("SELECT pg_catalog.current_schemas(false)", NO_PARAMS);
	db_run("SET standard_conforming_strings = on", NO_PARAMS);
	db_load(migrate_script);
	db_run("SELECT pg_temp.open_job($1, $2, $3, $4, $5, $6, $7)",
		   PARAMS(options->command, tables, schemas, before, after,
				  sql_boolean(options->reversible),
				  sql_boolean(options->rehearse)));
	if (options->max_lag != NULL)
		db_run("SELECT pg_temp.need_sight_of_lag()", NO_PARAMS);
	name = db_text("SELECT name FROM job", NO_PARAMS);
	free(before);
	free(after);
	free(tables);
	free(schemas);
}

/* Keeps other runs off the job, and reads its state. */
void
claim_job(void)
{
	double deadline = seconds_now() + SECONDS_TO_WAIT_FOR_CLAIM;

	/* Waiting in the server would deadlock with a concurrent index build. */
	while (!db_true("SELECT pg_temp.claim_tables()", NO_PARAMS))
	{
		char *other = db_text("SELECT pg_temp.claimant()", NO_PARAMS);

		if (other != NULL && seconds_now() > deadline)
			pg_fatal("another muid-migrate is working on %s, as server process %s",
					 name, other);
		free(other);
		sleep_for(0.1);
	}
	read_state();
}

void
read_state(void)
{
	db_run("SELECT pg_temp.read_state()", NO_PARAMS);
	db_run("SELECT pg_temp.discover()", NO_PARAMS);
}

/* Hands over the options that only "plan" and "prepare" take. */
void
give_options(const Options *options)
{
	for (int i = 0; i < options->key_count; i++)
	{
		const KeyOptions *key = &options->keys[i];
		char place[16];

		(void) snprintf(place, sizeof(place), "%d", i + 1);
		db_run("SELECT pg_temp.set_options(pg_temp.named_key($1), $2, $3, $4, $5, $6)",
			   PARAMS(place, key->time, key->zone, key->fallback_time,
					  key->from, key->epoch));
		for (int j = 0; j < options->link_count; j++)
		{
			const LinkOptions *link = &options->links[j];

			if (link->key == i || link->key == ALL_KEYS)
				db_run("SELECT pg_temp.declare_link(pg_temp.named_key($1), $2, $3, $4)",
					   PARAMS(place, link->column, link->condition,
							  sql_boolean(link->nulls_orphans)));
		}
	}
	db_run("SELECT pg_temp.accept_options()", NO_PARAMS);
}

/* The tables whose keys change, for messages. */
const char *
job_name(void)
{
	return name;
}

/* The same as the user wrote them, as an SQL array. */
const char *
table_options(void)
{
	return tables_as_given;
}

bool
stage_is(const char *stage)
{
	return db_true("SELECT stage = $1 FROM job", PARAMS(stage));
}
