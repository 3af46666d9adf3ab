/*
 * db.c
 *	  The connection, and messages to the user.
 */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "migrate/db.h"

/* The SQLSTATE of pg_temp.fail(), whose context would tell the user nothing. */
#define SQLSTATE_REFUSAL "MUID1"

static PGconn *conn;
static bool echo;

/*
 * The statements that the server has run for the current query.  They are
 * printed when it ends, or a reader of our output could keep the tables locked.
 */
static FILE *echoed;

__attribute__((format(printf, 2, 0))) static void
print_line(const char *prefix, const char *format, va_list arguments)
{
	(void) fflush(stdout);
	(void) fputs(prefix, stderr);
	(void) vfprintf(stderr, format, arguments);
	(void) fputc('\n', stderr);
}

void
say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line("", format, arguments);
	va_end(arguments);
}

void
fatal(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line("muid-migrate: error: ", format, arguments);
	va_end(arguments);
	exit_with_failure();
}

void
exit_with_failure(void)
{
	db_disconnect();
	exit(EXIT_FAILURE);
}

void
exit_with_success(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		fatal("could not write to standard output: %s", strerror(errno));
	db_disconnect();
	exit(EXIT_SUCCESS);
}

static void
print_field(const PGresult *result, int field, const char *label)
{
	const char *text = PQresultErrorField(result, field);

	if (text != NULL && *text != '\0')
		say("muid-migrate: %s: %s", label, text);
}

static _Noreturn void
fail_with(const PGresult *result)
{
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	if (message == NULL)
	{
		/* libpq's own messages end in a newline. */
		message = PQerrorMessage(conn);
		fatal("%.*s", (int) strlen(message) - 1, message);
	}
	print_field(result, PG_DIAG_MESSAGE_PRIMARY, "error");
	print_field(result, PG_DIAG_MESSAGE_DETAIL, "detail");
	print_field(result, PG_DIAG_MESSAGE_HINT, "hint");
	if (sqlstate == NULL || strcmp(sqlstate, SQLSTATE_REFUSAL) != 0)
		print_field(result, PG_DIAG_CONTEXT, "context");
	exit_with_failure();
}

/* pg_temp.echo() sends each statement as a message of the level INFO. */
static void
receive_notice(void *argument, const PGresult *notice)
{
	const char *level =
		PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);

	(void) argument;
	if (echoed != NULL && level != NULL && strcmp(level, "INFO") == 0)
		(void) fprintf(echoed, "%s;\n",
					   PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY));
	else
		(void) fputs(PQresultErrorMessage(notice), stderr);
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
		values[3] = getpass("Password: ");
		conn = PQconnectdbParams(keywords, values, true);
	}
	if (PQstatus(conn) != CONNECTION_OK)
		fail_with(NULL);
	if (PQserverVersion(conn) < 150000)
		fatal("muid needs PostgreSQL 15 or later");
	(void) PQsetNoticeReceiver(conn, receive_notice, NULL);
	echo = options->echo;
	if (echo)
		db_run("SET muid_migrate.echo = on", NO_PARAMS);
}

void
db_disconnect(void)
{
	PQfinish(conn);
	conn = NULL;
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
	char *statements;
	size_t length;
	PGresult *result;

	(void) printf("%s;\n", sql);
	for (int i = 0; i < nparams; i++)
		(void) printf("-- $%d: %s\n", i + 1, params[i] ? params[i] : "NULL");
	(void) fflush(stdout);

	echoed = open_memstream(&statements, &length);
	if (echoed == NULL)
		fatal("out of memory");
	result = send_query(sql, nparams, params);
	if (fclose(echoed) != 0)
		fatal("out of memory");
	echoed = NULL;
	(void) fputs(statements, stdout);
	free(statements);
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
	{
		text = strdup(PQgetvalue(result, 0, 0));
		if (text == NULL)
			fatal("out of memory");
	}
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
