/*
 * db.c
 *	  The connection, and messages to the user.
 */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "migrate/db.h"

static PGconn *conn;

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
	db_disconnect();
	exit(EXIT_FAILURE);
}

static _Noreturn void
fail_with(const PGresult *result)
{
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

	if (message == NULL)
	{
		/* libpq's own messages end in a newline. */
		message = PQerrorMessage(conn);
		fatal("%.*s", (int) strlen(message) - 1, message);
	}
	fatal("%s%s%s%s%s", message, detail ? "\nmuid-migrate: detail: " : "",
		  detail ? detail : "", hint && *hint ? "\nmuid-migrate: hint: " : "",
		  hint ? hint : "");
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
}

void
db_disconnect(void)
{
	PQfinish(conn);
	conn = NULL;
}

PGresult *
db_query(const char *sql, int nparams, const char *const *params)
{
	PGresult *result = nparams == 0 ? PQexec(conn, sql)
									: PQexecParams(conn, sql, nparams, NULL,
												   params, NULL, NULL, 0);

	if (PQresultStatus(result) != PGRES_TUPLES_OK &&
		PQresultStatus(result) != PGRES_COMMAND_OK)
		fail_with(result);
	return result;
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
