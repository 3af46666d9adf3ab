/*
 * main.c
 *	  The muid command: generates and decodes ids without a server.
 */

/* For times past 2038 on 32-bit systems. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#define _FILE_OFFSET_BITS 64
#define _TIME_BITS 64

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/lines.h"
#include "core/number.h"
#include "core/step.h"
#include "core/suggest.h"

#define EXIT_USAGE 2

static const char help[] =
	"muid generates and decodes time-ordered, checksummed ids.\n"
	"\n"
	"Usage:\n"
	"  muid [-n COUNT] [--node ID] [--json]\n"
	"  muid -d [--json] ID...\n"
	"\n"
	"Options:\n"
	"  -n COUNT    print COUNT ids instead of one\n"
	"  --node ID   put this node id, 0 to 65535, in every id\n"
	"  -d          print each ID with its time, Unix nanoseconds, discriminator\n"
	"              and checksum; the ID \"-\" reads standard input, one to a line\n"
	"  --json      print those fields as one JSON object to a line\n"
	"  --help      show this help, then exit\n"
	"  --version   show the version, then exit\n"
	"\n"
	"The exit status is 1 after a bad id or a failed read or write, and 2 after\n"
	"bad options.\n";

static bool json = false;

static _Noreturn void
fail(const char *what)
{
	(void) fprintf(stderr, "muid: %s: %s\n", what, strerror(errno));
	exit(EXIT_FAILURE);
}

static _Noreturn void
fail_usage(const char *message)
{
	if (message)
		(void) fprintf(stderr, "muid: %s\n", message);
	(void) fputs("Try \"muid --help\" for more information.\n", stderr);
	exit(EXIT_USAGE);
}

static void
check_write(bool succeeded)
{
	if (!succeeded)
		fail("could not write to standard output");
}

static void
print_id(const Muid *id)
{
	char line[MUID_TEXT_LEN + 1];

	muid_encode(id, line);
	line[MUID_TEXT_LEN] = '\n';
	check_write(fwrite(line, sizeof(line), 1, stdout) == 1);
}

static void
print_fields(const Muid *id)
{
	MuidFields fields = muid_unpack(id);
	uint64_t seconds = fields.timestamp / MUID_NS_PER_SEC;
	time_t clock = (time_t) seconds;
	char text[MUID_TEXT_LEN];
	char date[sizeof("1970-01-01T00:00:00")];
	struct tm tm;

	errno = EOVERFLOW;
	if ((uint64_t) clock != seconds || gmtime_r(&clock, &tm) == NULL ||
		strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%S", &tm) == 0)
		fail("could not convert a time");
	muid_encode(id, text);

	/* unix_ns is a string, since most JSON readers would round the number. */
	check_write(
		printf(json ? "{\"id\":\"%.16s\",\"time\":\"%s.%09" PRIu64 "Z\","
					  "\"unix_ns\":\"%" PRIu64 "\","
					  "\"discriminator\":%d,\"checksum\":%d}\n"
					: "%.16s\t%s.%09" PRIu64 "Z\t%" PRIu64 "\t%d\t%d\n",
			   text, date, fields.timestamp % MUID_NS_PER_SEC,
			   fields.timestamp, fields.discriminator, muid_checksum(id)) >= 0);
}

static void
generate(uint64_t count, int node)
{
	FILE *entropy = fopen("/dev/urandom", "rb");
	unsigned short seed[3];
	MuidFields latest = {0, 0};

	if (entropy == NULL || fread(seed, sizeof(seed), 1, entropy) != 1)
		fail("could not read \"/dev/urandom\"");
	(void) fclose(entropy);

	for (; count > 0; count--)
	{
		Muid id;

		/* The top 16 of its 31 bits are the best. */
		if (!muid_step(&latest, muid_clock(), (uint16_t) (nrand48(seed) >> 15),
					   node))
		{
			errno = ERANGE;
			fail("the system clock is past the last id");
		}
		muid_pack(latest, &id);
		if (json)
			print_fields(&id);
		else
			print_id(&id);
	}
}

/* "place" and "number" say where the text came from. */
static bool
decode(const char *text, size_t len, const char *place, uint64_t number)
{
	static Muid neighbours[MUID_MAX_SUGGESTIONS];
	MuidMessage excerpt;
	MuidMessage why;
	MuidMessage hint = {""};
	Muid id;

	if (muid_decode(text, len, &id))
	{
		print_fields(&id);
		return true;
	}

	muid_excerpt(text, len, NULL, &excerpt);
	if (muid_explain_text(text, len, NULL, &why) == MUID_CAUSE_CHECKSUM &&
		muid_neighbours(text, len, neighbours) == 1)
	{
		char meant[MUID_TEXT_LEN];

		muid_encode(neighbours, meant);
		MUID_SAY(&hint, "  Perhaps you meant \"%.16s\".", meant);
	}

	/* Keep the two streams in order where they share a destination. */
	check_write(fflush(stdout) == 0);
	(void) fprintf(stderr, "muid: %s %" PRIu64 ": invalid id \"%s\": %s%s\n",
				   place, number, excerpt.text, why.text, hint.text);
	return false;
}

static bool
decode_all(char **arguments, int count)
{
	LineReader reader = {.file = stdin};
	bool valid = true;

	for (int i = 0; i < count; i++)
	{
		if (strcmp(arguments[i], "-") != 0)
		{
			valid &= decode(arguments[i], strlen(arguments[i]), "argument",
							(uint64_t) i + 1);
			continue;
		}
		while (read_line(&reader))
			valid &= decode(reader.text, reader.len, "line", reader.number);
		if (ferror(stdin))
			fail("could not read standard input");
	}
	return valid;
}

/* Buffered output can fail as late as this. */
static int
finish(bool succeeded)
{
	check_write(!ferror(stdout) && fclose(stdout) == 0);
	return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int
main(int argc, char **argv)
{
	/* Without an entry of its own, --n would be short for --node. */
	static const struct option options[] = {{"n", optional_argument, NULL, 'A'},
											{"node", required_argument, NULL, 'N'},
											{"json", no_argument, NULL, 'j'},
											{"help", no_argument, NULL, 'h'},
											{"version", no_argument, NULL, 'V'},
											{NULL, 0, NULL, 0}};
	bool decoding = false;
	bool generating = false;
	uint64_t count = 1;
	uint64_t number;
	int node = MUID_NO_NODE;
	int option;

	/* In a zone that counts leap seconds, even gmtime_r() subtracts them. */
	if (setenv("TZ", "UTC0", 1) != 0)
		fail("could not set the time zone");

	while ((option = getopt_long(argc, argv, "dhn:", options, NULL)) != -1)
	{
		switch (option)
		{
			case 'A':
				fail_usage(
					"--n is ambiguous: use -n for a count, or --node for a node id");
			case 'd':
				decoding = true;
				break;
			case 'n':
				if (!muid_parse_number(optarg, UINT64_MAX, &count))
					fail_usage("-n takes a whole number");
				generating = true;
				break;
			case 'N':
				if (!muid_parse_number(optarg, UINT16_MAX, &number))
					fail_usage("--node takes a whole number from 0 to 65535");
				node = (int) number;
				generating = true;
				break;
			case 'j':
				json = true;
				break;
			case 'h':
				return finish(fputs(help, stdout) != EOF);
			case 'V':
				return finish(puts("muid " MUID_VERSION) != EOF);
			default:
				fail_usage(NULL);
		}
	}

	if (!decoding)
	{
		if (optind < argc)
			fail_usage("to decode ids, put -d before them");
		generate(count, node);
		return finish(true);
	}
	if (generating)
		fail_usage("-d cannot be combined with -n or --node");
	if (optind == argc)
		fail_usage("-d needs an id, or \"-\" for standard input");
	return finish(decode_all(argv + optind, argc - optind));
}
