/*
 * bytes.c
 *	  Bytes are judged as specified, and round-trip or are explained.
 */
#include "fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Muid id, again;
	MuidMessage why;
	char text[MUID_TEXT_LEN];
	bool valid = muid_from_bytes(data, size, &id);

	REQUIRE(valid == (size == MUID_LEN && naive_valid((const Muid *) data)));
	if (!valid)
	{
		muid_explain_bytes(data, size, &why);
		require_printable(&why);
	}
	if (size == MUID_LEN)
	{
		/* Even a corrupt value must print without harm. */
		muid_encode((const Muid *) data, text);
		REQUIRE(!valid || (muid_decode(text, sizeof(text), &again) &&
						   muid_equal(&id, &again)));
	}
	return 0;
}
