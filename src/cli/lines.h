/*
 * lines.h
 *	  Reads a list of ids, one to a line, in constant memory.
 */
#ifndef MUID_CLI_LINES_H
#define MUID_CLI_LINES_H

#include <stdint.h>

#include "core/explain.h"

typedef struct LineReader
{
	FILE *file;
	uint16_t utf16; /* 0, or the byte-order mark as read big-endian */
	bool after_cr;
	uint64_t number; /* of the line in "text" */

	/* An overlong line keeps its start and its last character. */
	char text[MUID_EXPLAIN_LIMIT + 8];
	size_t len;
} LineReader;

/*
 * Reads the next line that is not blank, without the blanks around it or a
 * byte-order mark.  Returns false at the end of the file, or on an error.
 */
extern bool read_line(LineReader *reader);

#endif /* MUID_CLI_LINES_H */
