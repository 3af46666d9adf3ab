/*
 * mark.c
 *	  A mark file that is accepted is one that we could have written.
 */
#include "core/mark.h"
#include "fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	MuidFields mark = {1, 2};
	char again[MUID_MARK_LEN];

	if (muid_mark_parse((const char *) data, size, &mark))
	{
		muid_mark_format(mark, again);
		REQUIRE(muid_in_range(mark) && size == sizeof(again) &&
				memcmp(again, data, size) == 0);
	}
	else
		REQUIRE(mark.timestamp == 1 && mark.discriminator == 2);
	return 0;
}
