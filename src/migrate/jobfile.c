/*
 * jobfile.c
 *	  Reading the file of --job, and writing that of --write-job.
 *
 * A line has one option, and all that follows its name is the value.  There is
 * no quoting but SQL's own, so a name or a condition reads as it would in SQL.
 */
#include "postgres_fe.h"

#include <ctype.h>

#include "common/logging.h"
#include "lib/stringinfo.h"

#include "migrate/migrate.h"

#define BLANKS " \t\r\n"

/* In a condition, "#" can begin an operator, and "--" a comment of SQL's. */
static void
cut_comment(char *line)
{
	bool is_quoted = false;

	if (strncmp(line, "--where", strlen("--where")) == 0)
		return;
	for (char *place = line; *place != '\0'; place++)
	{
		if (*place == '"')
			is_quoted = !is_quoted;
		if (is_quoted || (place > line && !isspace((unsigned char) place[-1])))
			continue;
		if (*place == '#')
		{
			*place = '\0';
			return;
		}
		if (place > line && strncmp(place, "--", strlen("--")) == 0)
			fail_usage("a job file takes one option to a line, not \"%s\"",
					   line);
	}
}

static void
cut_trailing_blanks(char *line)
{
	size_t length = strlen(line);

	while (length > 0 && strchr(BLANKS, line[length - 1]) != NULL)
		line[--length] = '\0';
}

static void
read_line(char *line, Options *options, OptionSetter set_option)
{
	char *value;

	line += strspn(line, BLANKS);
	cut_trailing_blanks(line);
	cut_comment(line);
	cut_trailing_blanks(line);
	if (*line == '\0')
		return;

	value = line + strcspn(line, "=" BLANKS);
	if (*value != '\0')
	{
		*value++ = '\0';
		value += strspn(value, BLANKS);
	}
	set_option(line, *value != '\0' ? value : NULL, options);
}

void
read_job_file(const char *path, Options *options, OptionSetter set_option)
{
	char *rest = read_text_file(path);

	while (rest != NULL)
	{
		char *line = rest;

		rest = strchr(line, '\n');
		if (rest != NULL)
			*rest++ = '\0';
		read_line(line, options, set_option);
	}
}

static void
add_option(StringInfo text, const char *name, const char *value)
{
	if (value == NULL)
		return;
	if (strchr(value, '\n') != NULL)
		pg_fatal("the value of %s has several lines, which a job file cannot hold",
				 name);
	appendStringInfo(text, "%s %s\n", name, value);
}

static void
add_key(StringInfo text, const Options *options, int place)
{
	const KeyOptions *key = &options->keys[place];

	add_option(text, "--table", key->table);
	add_option(text, "--time", key->time);
	add_option(text, "--zone", key->zone);
	add_option(text, "--fallback-time", key->fallback_time);
	add_option(text, "--from", key->from);
	add_option(text, "--epoch", key->epoch);
	for (int i = 0; i < options->link_count; i++)
	{
		const LinkOptions *link = &options->links[i];

		if (link->key != place && link->key != ALL_KEYS)
			continue;
		add_option(text, "--link", link->column);
		add_option(text, "--where", link->condition);
		add_option(text, "--orphans", link->nulls_orphans ? "null" : NULL);
	}
}

/* The connection is left out: it differs between runs, and may hold a password. */
void
write_job_file(const Options *options)
{
	PGresult *questions =
		db_query("SELECT pg_temp.job_file_lines($1)", PARAMS(table_options()));
	StringInfoData text;
	FILE *file;

	initStringInfo(&text);
	appendStringInfoString(&text,
						   "# For muid-migrate --job.  To answer a question, remove the \"#\" before the options of one answer.\n");
	for (int i = 0; i < options->key_count; i++)
		add_key(&text, options, i);
	for (int i = 0; i < options->answer_count; i++)
		add_option(&text,
				   options->answers[i].is_not_link ? "--not-link" : "--accept",
				   options->answers[i].name);
	add_option(&text, "--before", options->before_file);
	if (options->reversible)
		appendStringInfoString(&text, "--reversible\n");
	for (int i = 0; i < PQntuples(questions); i++)
		appendStringInfo(&text, "%s\n", PQgetvalue(questions, i, 0));
	PQclear(questions);

	file = fopen(options->write_job_file, "w");
	if (file == NULL || fputs(text.data, file) == EOF || fclose(file) != 0)
		pg_fatal("could not write file \"%s\": %m", options->write_job_file);
	pg_free(text.data);
}
