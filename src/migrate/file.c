/*
 * file.c
 *	  Reading a file of the user's.
 */
#include "postgres_fe.h"

#include "common/logging.h"

#include "migrate/migrate.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* As psql does, we pass over the mark that some editors put first. */
char *
read_text_file(const char *path)
{
	char *text = NULL;
	size_t capacity = 0;
	FILE *file = fopen(path, "r");

	if (file == NULL)
		pg_fatal("could not open file \"%s\": %m", path);
	if (getdelim(&text, &capacity, '\0', file) < 0)
		pg_fatal("could not read file \"%s\": %s", path,
				 ferror(file) ? strerror(errno) : "it is empty");
	if (!feof(file))
		pg_fatal("file \"%s\" has a zero byte; save it as UTF-8", path);
	(void) fclose(file);

	if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		memmove(text, text + strlen(BYTE_ORDER_MARK),
				strlen(text) - strlen(BYTE_ORDER_MARK) + 1);
	return text;
}
