/*
 * db.c
 *	  The connection.
 */
#include "postgres_fe.h"

#include "common/logging.h"
#include "common/string.h"
#include "lib/stringinfo.h"

#include "migrate/db.h"

/* The SQLSTATE of pg_temp.fail(), whose context would tell the user nothing. */
#define SQLSTATE_REFUSAL "MUID1"

static PGconn *conn;
static bool echo;

/*
 * The statements that the server has run for the current query.  They are
 * printed when it ends, or a reader of our output could keep the tables locked.
 */
static StringInfo echoed;

static _Noreturn void
fail_with(const PGresult *result)
{
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
	const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
	const char *context = PQresultErrorField(result, PG_DIAG_CONTEXT);

	if (message == NULL || sqlstate == NULL)
		pg_fatal("%s", PQerrorMessage(conn));
	pg_log_error("%s", message);
	if (detail != NULL)
		pg_log_error_detail("%s", detail);
	if (hint != NULL && *hint != '\0')
		pg_log_error_hint("%s", hint);
	if (context != NULL && strcmp(sqlstate, SQLSTATE_REFUSAL) != 0)
		pg_log_error_detail("%s", context);
	exit(EXIT_FAILURE);
}

/* pg_temp.echo() sends each statement as a message of the level INFO. */
static void
receive_notice(void *argument, const PGresult *notice)
{
	const char *level =
		PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);

	(void) argument;
	if (echoed != NULL && level != NULL && strcmp(level, "INFO") == 0)
		appendStringInfo(echoed, "%s;\n",
						 PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY));
	else
		(void) fputs(PQresultErrorMessage(notice), stderr);
}

static void
disconnect(void)
{
	PQfinish(conn);
}

void
db_connect(const ConnectionOptions *options)
{
	const char *const keywords[] = {"host",
									"port",
									"user",
									"password",
									"client_encoding",
									"fallback_application_name",
									"dbname",
									NULL};
	const char *values[] = {options->host,
							options->port,
							options->user,
							NULL,
							getenv("PGCLIENTENCODING") ? NULL : "UTF8",
							"muid-migrate",
							options->dbname,
							NULL};

	conn = PQconnectdbParams(keywords, values, true);
	if (PQconnectionNeedsPassword(conn) && options->may_prompt)
	{
		PQfinish(conn);
		values[3] = simple_prompt("Password: ", false);
		conn = PQconnectdbParams(keywords, values, true);
	}
	if (PQstatus(conn) != CONNECTION_OK)
		fail_with(NULL);
	if (PQserverVersion(conn) < 150000)
		pg_fatal("muid needs PostgreSQL 15 or later");
	(void) atexit(disconnect);
	(void) PQsetNoticeReceiver(conn, receive_notice, NULL);
	echo = options->echo;
	if (echo)
		db_run("SET muid_migrate.echo = on", NO_PARAMS);
}

static PGresult *
send_query(const char *sql, int nparams, const char *const *params)
{
	if (nparams == 0)
		return PQexec(conn, sql);
	return PQexecParams(conn, sql, nparams, NULL, params, NULL, NULL, 0);
}

static PGresult *
send_with_echo(const char *sql, int nparams, const char *const *params)
{
	StringInfoData statements;
	PGresult *result;

	(void) printf("%s;\n", sql);
	for (int i = 0; i < nparams; i++)
		(void) printf("-- $%d: %s\n", i + 1, params[i] ? params[i] : "NULL");
	(void) fflush(stdout);

	initStringInfo(&statements);
	echoed = &statements;
	result = send_query(sql, nparams, params);
	echoed = NULL;
	(void) fputs(statements.data, stdout);
	pg_free(statements.data);
	return result;
}

static PGresult *
checked(PGresult *result)
{
	if (PQresultStatus(result) != PGRES_TUPLES_OK &&
		PQresultStatus(result) != PGRES_COMMAND_OK)
		fail_with(result);
	return result;
}

/* Runs our own SQL files, which are too long to echo. */
void
db_load(const char *script)
{
	if (echo)
		(void) puts(
			"-- Here muid-migrate loads its temporary functions, from src/migrate/sql.");
	PQclear(checked(PQexec(conn, script)));
}

PGresult *
db_query(const char *sql, int nparams, const char *const *params)
{
	return checked(echo ? send_with_echo(sql, nparams, params)
						: send_query(sql, nparams, params));
}

void
db_run(const char *sql, int nparams, const char *const *params)
{
	PQclear(db_query(sql, nparams, params));
}

char *
db_text(const char *sql, int nparams, const char *const *params)
{
	PGresult *result = db_query(sql, nparams, params);
	char *text = NULL;

	if (PQntuples(result) > 0 && !PQgetisnull(result, 0, 0))
		text = pg_strdup(PQgetvalue(result, 0, 0));
	PQclear(result);
	return text;
}

bool
db_true(const char *sql, int nparams, const char *const *params)
{
	char *text = db_text(sql, nparams, params);
	bool answer = text != NULL && *text == 't';

	free(text);
	return answer;
}
