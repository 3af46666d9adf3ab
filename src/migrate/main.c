/*
 * main.c
 *	  The command line of muid-migrate.
 */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "migrate/migrate.h"

#define EXIT_USAGE 2
#define MAX_ROWS 1000000

static const char help[] =
	"muid-migrate changes a primary key, and all that refers to it, to muid while\n"
	"the database is in use.\n"
	"\n"
	"Usage:\n"
	"  muid-migrate plan|prepare --table NAME --time COLUMN [--zone ZONE]\n"
	"  muid-migrate plan|prepare --table NAME --fallback-time TIME\n"
	"  muid-migrate plan|prepare --table NAME --from KIND [--epoch TIME]\n"
	"  muid-migrate status|switch|abort --table NAME\n"
	"\n"
	"Commands:\n"
	"  plan      show what would be done, and what the application must mind\n"
	"  prepare   add and fill the new columns; can be stopped and run again\n"
	"  status    show how far the migration has come\n"
	"  switch    check every link, then change over in one short transaction\n"
	"  abort     before the switch, remove what \"prepare\" added\n"
	"\n"
	"Options:\n"
	"  --table NAME       the table with the primary key, written as in SQL\n"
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
	"  --max-rate ROWS    fill at most this many rows a second\n"
	"  --batch-size ROWS  fill this many rows in a transaction (1000)\n"
	"  --echo             show each statement that is sent or run\n"
	"  --help             show this help, then exit\n"
	"  --version          show the version, then exit\n"
	"\n"
	"Connection options, beside libpq's environment variables:\n"
	"  -h, --host HOST    -p, --port PORT    -U, --username NAME\n"
	"  -d, --dbname NAME  a database or a connection string\n"
	"  -w, --no-password  never prompt for a password\n"
	"\n"
	"The exit status is 1 after a refusal or an error, and 2 after bad options.\n";

/* The options that have no letter. */
enum
{
	OPTION_TABLE = 1,
	OPTION_TIME,
	OPTION_ZONE,
	OPTION_FALLBACK_TIME,
	OPTION_FROM,
	OPTION_EPOCH,
	OPTION_MAX_RATE,
	OPTION_BATCH_SIZE,
	OPTION_ECHO,
	OPTION_HELP,
	OPTION_VERSION
};

typedef struct Command
{
	const char *name;
	void (*run)(const Options *options);
	bool takes_source;
} Command;

static const Command commands[] = {{"plan", run_plan, true},
								   {"prepare", run_prepare, true},
								   {"status", run_status, false},
								   {"switch", run_switch, false},
								   {"abort", run_abort, false},
								   {NULL, NULL, false}};

static const char *const kinds[] = {"muid",	  "uuid7",	  "uuid",	   "ulid",
									"typeid", "objectid", "ksuid",	   "xid",
									"kid",	  "smolid",	  "snowflake", NULL};

static _Noreturn void
fail_usage(const char *message, const char *value)
{
	if (value)
		say("muid-migrate: error: %s \"%s\"", message, value);
	else if (message)
		say("muid-migrate: error: %s", message);
	say("Try \"muid-migrate --help\" for more information.");
	exit(EXIT_USAGE);
}

static _Noreturn void
succeed(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		fatal("could not write to standard output: %s", strerror(errno));
	db_disconnect();
	exit(EXIT_SUCCESS);
}

static uint64_t
parse_rows(const char *text)
{
	uint64_t rows;

	if (!muid_parse_number(text, MAX_ROWS, &rows) || rows == 0)
		fail_usage("a number of rows must be from 1 to 1000000, not", text);
	return rows;
}

static void
check_source(const Command *command, const Options *options)
{
	const char *const *kind = kinds;

	if (!command->takes_source)
	{
		if (options->time || options->zone || options->fallback_time ||
			options->from || options->epoch)
			fail_usage("--time, --zone, --fallback-time, --from and --epoch are only for \"plan\" and \"prepare\"",
					   NULL);
		return;
	}
	if (options->fallback_time && options->from)
		fail_usage("--fallback-time does not go with --from", NULL);
	if (!options->fallback_time && !options->time == !options->from)
		fail_usage("give either --time or --from, or --fallback-time for a table without times",
				   NULL);
	if (options->zone && !options->time)
		fail_usage("--zone goes with --time", NULL);
	while (options->from && *kind && strcmp(*kind, options->from) != 0)
		kind++;
	if (*kind == NULL)
		fail_usage("--from does not know the kind", options->from);
	if (!options->epoch == (strcmp(*kind, "snowflake") == 0))
		fail_usage("--from snowflake and --epoch go together", NULL);
}

int
main(int argc, char **argv)
{
	static const struct option long_options[] =
		{{"host", required_argument, NULL, 'h'},
		 {"port", required_argument, NULL, 'p'},
		 {"username", required_argument, NULL, 'U'},
		 {"dbname", required_argument, NULL, 'd'},
		 {"no-password", no_argument, NULL, 'w'},
		 {"table", required_argument, NULL, OPTION_TABLE},
		 {"time", required_argument, NULL, OPTION_TIME},
		 {"zone", required_argument, NULL, OPTION_ZONE},
		 {"fallback-time", required_argument, NULL, OPTION_FALLBACK_TIME},
		 /* These abbreviations were unambiguous in release 1.1. */
		 {"f", required_argument, NULL, OPTION_FROM},
		 {"e", required_argument, NULL, OPTION_EPOCH},
		 {"from", required_argument, NULL, OPTION_FROM},
		 {"epoch", required_argument, NULL, OPTION_EPOCH},
		 {"max-rate", required_argument, NULL, OPTION_MAX_RATE},
		 {"batch-size", required_argument, NULL, OPTION_BATCH_SIZE},
		 {"echo", no_argument, NULL, OPTION_ECHO},
		 {"help", no_argument, NULL, OPTION_HELP},
		 {"version", no_argument, NULL, OPTION_VERSION},
		 {NULL, 0, NULL, 0}};
	ConnectionOptions connection = {.may_prompt = true};
	Options options = {.batch_size = 1000};
	const Command *command = commands;
	int option;

	while ((option = getopt_long(argc, argv, "h:p:U:d:w", long_options, NULL)) !=
		   -1)
	{
		switch (option)
		{
			case 'h':
				connection.host = optarg;
				break;
			case 'p':
				connection.port = optarg;
				break;
			case 'U':
				connection.user = optarg;
				break;
			case 'd':
				connection.dbname = optarg;
				break;
			case 'w':
				connection.may_prompt = false;
				break;
			case OPTION_TABLE:
				options.table = optarg;
				break;
			case OPTION_TIME:
				options.time = optarg;
				break;
			case OPTION_ZONE:
				options.zone = optarg;
				break;
			case OPTION_FALLBACK_TIME:
				options.fallback_time = optarg;
				break;
			case OPTION_FROM:
				options.from = optarg;
				break;
			case OPTION_EPOCH:
				options.epoch = optarg;
				break;
			case OPTION_MAX_RATE:
				options.max_rate = parse_rows(optarg);
				break;
			case OPTION_BATCH_SIZE:
				options.batch_size = parse_rows(optarg);
				break;
			case OPTION_ECHO:
				connection.echo = true;
				break;
			case OPTION_HELP:
				(void) fputs(help, stdout);
				succeed();
			case OPTION_VERSION:
				(void) puts("muid-migrate " MUID_VERSION);
				succeed();
			default:
				fail_usage(NULL, NULL);
		}
	}

	if (optind == argc)
		fail_usage("no command was given", NULL);
	if (optind + 1 < argc)
		fail_usage("unexpected argument", argv[optind + 1]);
	while (command->name && strcmp(command->name, argv[optind]) != 0)
		command++;
	if (command->name == NULL)
		fail_usage("unknown command", argv[optind]);
	if (options.table == NULL)
		fail_usage("--table is required", NULL);
	check_source(command, &options);
	options.command = command->name;

	db_connect(&connection);
	command->run(&options);
	succeed();
}
