/*
 * usage.c
 *	  The help, and the complaint about bad options.
 */
#include "postgres_fe.h"

#include "common/logging.h"

#include "migrate/migrate.h"

#define EXIT_USAGE 2

static const char help[] =
	"muid-migrate changes a primary key, and all that refers to it, to muid while\n"
	"the database is in use.\n"
	"\n"
	"Usage:\n"
	"  muid-migrate plan|prepare --table NAME --time COLUMN [--zone ZONE]\n"
	"  muid-migrate plan|prepare --table NAME --fallback-time TIME\n"
	"  muid-migrate plan|prepare --table NAME --from KIND [--epoch TIME]\n"
	"  muid-migrate status|check|switch|revert|finish|abort --table NAME\n"
	"\n"
	"Commands:\n"
	"  plan      show what would be done, and what changes for the application\n"
	"  prepare   add and fill the new columns; can be stopped and run again\n"
	"  status    show how far the migration has come\n"
	"  check     verify every link, so that a later \"switch\" starts at once\n"
	"  switch    change over in one short transaction\n"
	"  revert    after \"switch --reversible\", go back to the old keys\n"
	"  finish    after \"switch --reversible\", remove what old code needed\n"
	"  abort     before the switch, remove what \"prepare\" added\n"
	"\n"
	"Options for a key.  Each belongs to the --table before it, or to all tables if\n"
	"it comes first:\n"
	"  --table NAME       the table with the primary key, written as in SQL; repeat\n"
	"                     it to change several keys in one switch\n"
	"  --time COLUMN      make new ids with the times in this column\n"
	"  --zone ZONE        the time zone of a timestamp or date column\n"
	"  --fallback-time TIME\n"
	"                     the time for rows whose own is null, or without --time for\n"
	"                     all rows; in UTC unless it has a zone\n"
	"  --from KIND        convert the old keys, which are of this kind: muid, uuid7,\n"
	"                     uuid, ulid, typeid, objectid, ksuid, xid, kid, smolid or\n"
	"                     snowflake (milliseconds above 22 low bits, as at Twitter\n"
	"                     and Discord)\n"
	"  --epoch TIME       the epoch of Snowflake ids; in UTC unless it has a zone\n"
	"  --link TABLE.COLUMN\n"
	"                     a column that holds this key without a foreign key\n"
	"  --where CONDITION  after --link: only these rows hold this key\n"
	"  --orphans null     after --link: a value that has no parent becomes null, or\n"
	"                     stays as it is under --where\n"
	"\n"
	"Answers to the questions of \"plan\", \"prepare\" and \"switch\":\n"
	"  --not-link TABLE.COLUMN\n"
	"                     this column does not hold the key\n"
	"  --accept NAME      I have looked at this function, view, column or\n"
	"                     publication, or at the values that will be nulled\n"
	"\n"
	"Options for the job:\n"
	"  --job FILE         read options from a file, one to a line, with # comments\n"
	"  --write-job FILE   for \"plan\": write the options and open questions there\n"
	"  --reversible       keep the old keys in use too, until \"revert\" or \"finish\"\n"
	"  --before FILE      run this SQL first in \"switch\", \"revert\" or \"finish\";\n"
	"                     \"plan\" and \"prepare\" try it, and roll it back\n"
	"  --after FILE       run this SQL last in the same transaction\n"
	"  --rehearse         do all of that transaction, and roll it back\n"
	"  --max-rate ROWS    fill or check at most this many rows a second\n"
	"  --max-lag SECONDS  pause while a standby is further behind than this\n"
	"  --batch-size ROWS  rows in a transaction (1000 to fill, 10000 to check)\n"
	"  --echo             show each statement that is sent or run\n"
	"  --help             show this help, then exit\n"
	"  --version          show the version, then exit\n"
	"\n"
	"Connection options, beside libpq's environment variables:\n"
	"  -h, --host HOST    -p, --port PORT    -U, --username NAME\n"
	"  -d, --dbname NAME  a database or a connection string\n"
	"  -w, --no-password  never prompt for a password\n"
	"\n"
	"The exit status is 1 after a question, refusal or error, and 2 after bad options.\n";

void
print_help(void)
{
	(void) fputs(help, stdout);
}

void
suggest_help(void)
{
	pg_log_error_hint("Try \"muid-migrate --help\" for more information.");
	exit(EXIT_USAGE);
}

void
fail_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	pg_log_generic_v(PG_LOG_ERROR, PG_LOG_PRIMARY, format, arguments);
	va_end(arguments);
	suggest_help();
}
