/*
 * lines.c
 *	  The command's lines are trimmed and numbered, and its numbers round-trip.
 */
#include <inttypes.h>

#include "cli/lines.h"
#include "core/number.h"
#include "fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	LineReader reader = {.file = fmemopen((void *) data, size, "r")};
	uint64_t previous = 0;

	if (reader.file == NULL)
		return 0;
	while (read_line(&reader))
	{
		char line[sizeof(reader.text) + 1] = "";
		char again[sizeof(line)];
		uint64_t number;

		REQUIRE(reader.len > 0 && reader.len <= sizeof(reader.text));
		REQUIRE(!muid_is_blank(reader.text[0]) &&
				!muid_is_blank(reader.text[reader.len - 1]));
		REQUIRE(reader.number > previous && reader.number <= size);
		previous = reader.number;

		memcpy(line, reader.text, reader.len);
		if (muid_parse_number(line, UINT64_MAX, &number))
		{
			(void) snprintf(again, sizeof(again), "%0*" PRIu64,
							(int) strlen(line), number);
			REQUIRE(strcmp(again, line) == 0);
		}
	}
	(void) fclose(reader.file);
	return 0;
}
