/*
 * options.c
 *	  The command line of muid-migrate.
 */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "migrate/migrate.h"

#define EXIT_USAGE 2
#define MAX_ROWS 1000000
#define MAX_LAG_SECONDS 86400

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
	"Options for the job:\n"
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
	OPTION_LINK,
	OPTION_WHERE,
	OPTION_ORPHANS,
	OPTION_REVERSIBLE,
	OPTION_BEFORE,
	OPTION_AFTER,
	OPTION_REHEARSE,
	OPTION_MAX_RATE,
	OPTION_MAX_LAG,
	OPTION_BATCH_SIZE,
	OPTION_ECHO,
	OPTION_HELP,
	OPTION_VERSION
};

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
	 {"from", required_argument, NULL, OPTION_FROM},
	 {"epoch", required_argument, NULL, OPTION_EPOCH},
	 {"link", required_argument, NULL, OPTION_LINK},
	 {"where", required_argument, NULL, OPTION_WHERE},
	 {"orphans", required_argument, NULL, OPTION_ORPHANS},
	 {"reversible", no_argument, NULL, OPTION_REVERSIBLE},
	 {"before", required_argument, NULL, OPTION_BEFORE},
	 {"after", required_argument, NULL, OPTION_AFTER},
	 {"rehearse", no_argument, NULL, OPTION_REHEARSE},
	 {"max-rate", required_argument, NULL, OPTION_MAX_RATE},
	 {"max-lag", required_argument, NULL, OPTION_MAX_LAG},
	 {"batch-size", required_argument, NULL, OPTION_BATCH_SIZE},
	 {"echo", no_argument, NULL, OPTION_ECHO},
	 {"help", no_argument, NULL, OPTION_HELP},
	 {"version", no_argument, NULL, OPTION_VERSION},
	 /* These abbreviations were unambiguous in release 1.1. */
	 {"b", required_argument, NULL, OPTION_BATCH_SIZE},
	 {"e", required_argument, NULL, OPTION_EPOCH},
	 {"f", required_argument, NULL, OPTION_FROM},
	 {"m", required_argument, NULL, OPTION_MAX_RATE},
	 {"ma", required_argument, NULL, OPTION_MAX_RATE},
	 {"max", required_argument, NULL, OPTION_MAX_RATE},
	 {"max-", required_argument, NULL, OPTION_MAX_RATE},
	 {NULL, 0, NULL, 0}};

static const char *const kinds[] = {"muid",	  "uuid7",	  "uuid",	   "ulid",
									"typeid", "objectid", "ksuid",	   "xid",
									"kid",	  "smolid",	  "snowflake", NULL};

void
fail_usage(const char *message, const char *value)
{
	if (value)
		say("muid-migrate: error: %s \"%s\"", message, value);
	else if (message)
		say("muid-migrate: error: %s", message);
	say("Try \"muid-migrate --help\" for more information.");
	exit(EXIT_USAGE);
}

static uint64_t
parse_rows(const char *text)
{
	uint64_t rows;

	if (!muid_parse_number(text, MAX_ROWS, &rows) || rows == 0)
		fail_usage("a number of rows must be from 1 to 1000000, not", text);
	return rows;
}

static const char *
checked_lag(const char *text)
{
	uint64_t seconds;

	if (!muid_parse_number(text, MAX_LAG_SECONDS, &seconds) || seconds == 0)
		fail_usage("--max-lag must be a whole number from 1 to 86400, not",
				   text);
	return text;
}

/* The --link to which a --where or an --orphans belongs. */
static LinkOptions *
last_link(Options *options)
{
	int last = options->link_count - 1;

	if (last < 0 || options->links[last].key != options->key_count - 1)
		fail_usage("--where and --orphans must follow a --link", NULL);
	return &options->links[last];
}

/* To keep just the last of two would silently leave out the user's SQL. */
static void
set_once(const char **setting, const char *option)
{
	if (*setting != NULL)
		fail_usage("this option was given twice:", option);
	*setting = optarg;
}

/* Each key begins as a copy of the options that came before the first. */
static void
parse_key_option(int option, KeyOptions *shared, Options *options)
{
	int last_key = options->key_count - 1;
	KeyOptions *key = last_key == ALL_KEYS ? shared : &options->keys[last_key];

	switch (option)
	{
		case OPTION_TABLE:
			key = &options->keys[options->key_count++];
			*key = *shared;
			key->table = optarg;
			break;
		case OPTION_TIME:
			key->time = optarg;
			break;
		case OPTION_ZONE:
			key->zone = optarg;
			break;
		case OPTION_FALLBACK_TIME:
			key->fallback_time = optarg;
			break;
		case OPTION_FROM:
			key->from = optarg;
			break;
		case OPTION_EPOCH:
			key->epoch = optarg;
			break;
		case OPTION_LINK:
			options->links[options->link_count++] =
				(LinkOptions){.key = last_key, .column = optarg};
			break;
		case OPTION_WHERE:
			set_once(&last_link(options)->condition, "--where");
			break;
		case OPTION_ORPHANS:
			if (strcmp(optarg, "null") != 0)
				fail_usage("--orphans takes only \"null\", not", optarg);
			last_link(options)->nulls_orphans = true;
			break;
		default:
			fail_usage(NULL, NULL);
	}
}

void
parse_options(int argc, char **argv, Options *options)
{
	KeyOptions shared = {0};
	int option;

	options->connection.may_prompt = true;
	options->keys = calloc(argc, sizeof(KeyOptions));
	options->links = calloc(argc, sizeof(LinkOptions));
	if (options->keys == NULL || options->links == NULL)
		fatal("out of memory");

	while ((option = getopt_long(argc, argv, "h:p:U:d:w", long_options, NULL)) !=
		   -1)
	{
		switch (option)
		{
			case 'h':
				options->connection.host = optarg;
				break;
			case 'p':
				options->connection.port = optarg;
				break;
			case 'U':
				options->connection.user = optarg;
				break;
			case 'd':
				options->connection.dbname = optarg;
				break;
			case 'w':
				options->connection.may_prompt = false;
				break;
			case OPTION_REVERSIBLE:
				options->reversible = true;
				break;
			case OPTION_BEFORE:
				set_once(&options->before_file, "--before");
				break;
			case OPTION_AFTER:
				set_once(&options->after_file, "--after");
				break;
			case OPTION_REHEARSE:
				options->rehearse = true;
				break;
			case OPTION_MAX_RATE:
				options->max_rate = parse_rows(optarg);
				break;
			case OPTION_MAX_LAG:
				options->max_lag = checked_lag(optarg);
				break;
			case OPTION_BATCH_SIZE:
				options->batch_size = parse_rows(optarg);
				break;
			case OPTION_ECHO:
				options->connection.echo = true;
				break;
			case OPTION_HELP:
				(void) fputs(help, stdout);
				exit_with_success();
			case OPTION_VERSION:
				(void) puts("muid-migrate " MUID_VERSION);
				exit_with_success();
			default:
				parse_key_option(option, &shared, options);
		}
	}

	if (optind == argc)
		fail_usage("no command was given", NULL);
	if (optind + 1 < argc)
		fail_usage("unexpected argument", argv[optind + 1]);
	options->command = argv[optind];
}

/* Each key must have one source of its new ids. */
void
check_sources(const Options *options)
{
	for (int i = 0; i < options->key_count; i++)
	{
		const KeyOptions *key = &options->keys[i];
		const char *const *kind = kinds;

		if (key->fallback_time && key->from)
			fail_usage("--fallback-time does not go with --from", NULL);
		if (!key->fallback_time && !key->time == !key->from)
			fail_usage("give either --time or --from, or --fallback-time if it has no times, for the table",
					   key->table);
		if (key->zone && !key->time)
			fail_usage("--zone goes with --time", NULL);
		while (key->from && *kind && strcmp(*kind, key->from) != 0)
			kind++;
		if (*kind == NULL)
			fail_usage("--from does not know the kind", key->from);
		if (!key->epoch == (strcmp(*kind, "snowflake") == 0))
			fail_usage("--from snowflake and --epoch go together", NULL);
	}
}

bool
has_source_options(const Options *options)
{
	for (int i = 0; i < options->key_count; i++)
	{
		const KeyOptions *key = &options->keys[i];

		if (key->time || key->zone || key->fallback_time || key->from ||
			key->epoch)
			return true;
	}
	return options->link_count > 0;
}
