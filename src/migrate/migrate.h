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

typedef struct Options
{
	const char *command;
	const char *table;
	const char *time;
	const char *zone;
	const char *fallback_time;
	const char *from;
	const char *epoch;
	uint64_t batch_size;
	uint64_t max_rate; /* rows a second; 0 is no limit */
} Options;

/* The SQL files; the Makefile generates this. */
extern const char migrate_script[];

/* commands.c */
extern void run_plan(const Options *options);
extern void run_prepare(const Options *options);
extern void run_status(const Options *options);
extern void run_switch(const Options *options);
extern void run_abort(const Options *options);

/* backfill.c; backfill.sql describes the searches. */
extern void backfill(const Options *options, const char *search);
extern void refuse_bad_rows(PGresult *groups);

/* wait.c */
extern double seconds_now(void);
extern void sleep_for(double seconds);
extern void wait_for_holders(bool readers_too);

#endif
