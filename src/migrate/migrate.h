/*
 * migrate.h
 *	  muid-migrate changes a primary key to muid beside its readers and writers.
 *
 * The files in sql/ say what to do; begin with README.md.  The C code runs it:
 * it waits, retries, throttles and reports.
 */
#ifndef MUID_MIGRATE_H
#define MUID_MIGRATE_H

#include <stdint.h>

#include "migrate/db.h"

/* A --table, or what comes before the first one and so belongs to all. */
typedef struct KeyOptions
{
	const char *table;
	const char *time;
	const char *zone;
	const char *fallback_time;
	const char *from;
	const char *epoch;
} KeyOptions;

#define ALL_KEYS (-1)

typedef struct LinkOptions
{
	int key; /* an index into Options.keys, or ALL_KEYS */
	const char *column;
	const char *condition;
	bool nulls_orphans;
} LinkOptions;

typedef struct Options
{
	const char *command;
	ConnectionOptions connection;
	KeyOptions *keys;
	int key_count;
	LinkOptions *links;
	int link_count;
	const char *before_file;
	const char *after_file;
	bool reversible;
	bool rehearse;
	uint64_t batch_size; /* 0 is the default */
	uint64_t max_rate;	 /* rows a second; 0 is no limit */
	const char *max_lag; /* seconds */
} Options;

/* The SQL files; the Makefile generates this. */
extern const char migrate_script[];

/* options.c */
extern void parse_options(int argc, char **argv, Options *options);
extern void check_sources(const Options *options);
extern bool has_source_options(const Options *options);
extern _Noreturn void fail_usage(const char *message, const char *value);

/* commands.c */
extern void run_plan(const Options *options);
extern void run_prepare(const Options *options);
extern void run_status(const Options *options);
extern void run_check(const Options *options);
extern void run_switch(const Options *options);
extern void run_revert(const Options *options);
extern void run_finish(const Options *options);
extern void run_abort(const Options *options);

/* job.c */
extern void open_job(const Options *options);
extern void claim_job(void);
extern void read_state(void);
extern void give_options(const Options *options);
extern const char *job_name(void);
extern bool stage_is(const char *stage);

/* transaction.c */
extern void run_steps(const char *sql);
extern void run_locked(const Options *options, const char *transaction,
					   const char *outcome);

/* backfill.c; backfill.sql describes the searches. */
extern void backfill(const Options *options, const char *search);
extern void check_links(const Options *options);
extern void refuse_bad_rows(PGresult *groups);

/* wait.c */
extern double seconds_now(void);
extern void sleep_for(double seconds);
extern void wait_for_holders(bool readers_too);
extern void wait_for_standbys(const char *max_lag);

#endif
