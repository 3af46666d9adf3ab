/*
 * db.h
 *	  The connection.  A query that fails ends the program.
 */
#ifndef MUID_MIGRATE_DB_H
#define MUID_MIGRATE_DB_H

#include <libpq-fe.h>

typedef struct ConnectionOptions
{
	const char *host;
	const char *port;
	const char *user;
	const char *dbname;
	bool may_prompt;
	bool echo;
} ConnectionOptions;

/* The arguments of a query, after its text; a null pointer is SQL's null. */
#define PARAMS(...)                                                           \
	(int) (sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *)),     \
		((const char *[]){__VA_ARGS__})
#define NO_PARAMS 0, NULL

static inline const char *
sql_boolean(bool value)
{
	return value ? "true" : "false";
}

extern void db_connect(const ConnectionOptions *options);
extern void db_load(const char *script);
extern PGresult *db_query(const char *sql, int nparams,
						  const char *const *params);
extern void db_run(const char *sql, int nparams, const char *const *params);

/* The first value of the result, for free(); NULL if there is none. */
extern char *db_text(const char *sql, int nparams, const char *const *params);
extern bool db_true(const char *sql, int nparams, const char *const *params);

#endif
