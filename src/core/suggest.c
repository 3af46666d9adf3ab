/*
 * suggest.c
 *	  The valid ids that a mistyped one may have been.
 */
#include "core/suggest.h"

#include <stdlib.h>

static int
compare_ids(const void *a, const void *b)
{
	return muid_compare(a, b);
}

int
muid_neighbours(const char *text, size_t len, Muid *ids)
{
	int count = 0;

	if (len != MUID_TEXT_LEN)
		return 0;

	for (int i = 0; i < MUID_TEXT_LEN; i++)
	{
		char edited[MUID_TEXT_LEN];

		memcpy(edited, text, MUID_TEXT_LEN);
		for (const char *c = MUID_ALPHABET; *c != '\0'; c++)
		{
			edited[i] = *c;
			if (*c != text[i] && muid_decode(edited, len, &ids[count]))
				count++;
		}
		if (i > 0 && text[i - 1] != text[i])
		{
			edited[i - 1] = text[i];
			edited[i] = text[i - 1];
			if (muid_decode(edited, len, &ids[count]))
				count++;
		}
	}
	qsort(ids, (size_t) count, sizeof(Muid), compare_ids);
	return count;
}
