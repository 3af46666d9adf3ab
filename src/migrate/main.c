/*
 * main.c
 *	  Chooses the command, and sees that it takes the options that were given.
 */
#include <string.h>

#include "migrate/migrate.h"

/* The options that only some commands take. */
#define TAKES_SOURCE 0x01
#define TAKES_BEFORE 0x02
#define TAKES_AFTER 0x04 /* and --rehearse */
#define TAKES_REVERSIBLE 0x08

typedef struct Command
{
	const char *name;
	void (*run)(const Options *options);
	unsigned takes;
} Command;

static const Command commands[] =
	{{"plan", run_plan, TAKES_SOURCE | TAKES_BEFORE | TAKES_REVERSIBLE},
	 {"prepare", run_prepare, TAKES_SOURCE | TAKES_BEFORE},
	 {"status", run_status, 0},
	 {"check", run_check, 0},
	 {"switch", run_switch, TAKES_BEFORE | TAKES_AFTER | TAKES_REVERSIBLE},
	 {"revert", run_revert, TAKES_BEFORE | TAKES_AFTER},
	 {"finish", run_finish, TAKES_BEFORE | TAKES_AFTER},
	 {"abort", run_abort, 0},
	 {NULL, NULL, 0}};

static void
check_options(const Command *command, const Options *options)
{
	if (options->key_count == 0)
		fail_usage("--table is required", NULL);
	if (command->takes & TAKES_SOURCE)
		check_sources(options);
	else if (has_source_options(options))
		fail_usage("--time, --zone, --fallback-time, --from, --epoch and --link are only for \"plan\" and \"prepare\"",
				   NULL);
	if (options->before_file && !(command->takes & TAKES_BEFORE))
		fail_usage("--before does not go with", command->name);
	if (options->after_file && !(command->takes & TAKES_AFTER))
		fail_usage("--after does not go with", command->name);
	if (options->rehearse && !(command->takes & TAKES_AFTER))
		fail_usage("--rehearse does not go with", command->name);
	if (options->reversible && !(command->takes & TAKES_REVERSIBLE))
		fail_usage("--reversible does not go with", command->name);
}

int
main(int argc, char **argv)
{
	static Options options;
	const Command *command = commands;

	parse_options(argc, argv, &options);
	while (command->name && strcmp(command->name, options.command) != 0)
		command++;
	if (command->name == NULL)
		fail_usage("unknown command", options.command);
	check_options(command, &options);

	open_job(&options);
	command->run(&options);
	exit_with_success();
}
