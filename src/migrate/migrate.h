/*
 * migrate.h
 *	  muid-migrate changes a primary key to muid beside its readers and writers.
 *
 * The files in sql/ say what to do; begin with README.md.  The C code runs it:
 * it waits, retries, throttles and reports.
 */
#ifndef MUID_MIGRATE_H
#define MUID_MIGRATE_H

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

/* An --accept or a --not-link. */
typedef struct Answer
{
	const char *name;
	bool is_not_link;
} Answer;

/* The options that only some commands take. */
#define TAKES_SOURCE 0x01
#define TAKES_ANSWERS 0x02
#define TAKES_BEFORE 0x04
#define TAKES_AFTER 0x08
#define TAKES_REVERSIBLE 0x10
#define TAKES_REHEARSE 0x20
#define TAKES_WRITE_JOB 0x40

typedef struct Options
{
	const char *command;
	ConnectionOptions connection;
	KeyOptions shared;
	KeyOptions *keys;
	int key_count;
	int current_key; /* to which the next option for a key belongs */
	LinkOptions *links;
	int link_count;
	Answer *answers;
	int answer_count;
	const char *write_job_file;
	const char *before_file;
	const char *after_file;
	bool reversible;
	bool rehearse;
	uint64_t batch_size; /* 0 is the default */
	uint64_t max_rate;	 /* rows a second; 0 is no limit */
	const char *max_lag; /* seconds */

	/* Which of the kinds above each has, since one file serves every command. */
	unsigned on_command_line;
	unsigned in_job_file;
} Options;

/* The SQL files; the Makefile generates this. */
extern const char migrate_script[];

/* options.c */
extern void parse_options(int argc, char **argv, Options *options);
extern void check_sources(const Options *options);

/* usage.c */
extern void print_help(void);
extern _Noreturn void fail_usage(const char *format, ...)
	pg_attribute_printf(1, 2);
extern _Noreturn void suggest_help(void);

/* jobfile.c; the value is null if the line has none. */
typedef void (*OptionSetter)(const char *name, const char *value,
							 Options *options);
extern void read_job_file(const char *path, Options *options,
						  OptionSetter set_option);
extern void write_job_file(const Options *options);

/* file.c */
extern char *read_text_file(const char *path);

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
extern const char *table_options(void);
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
extern void wait_for_old_snapshots(void);

#endif
