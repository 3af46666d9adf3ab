/*
 * text.c
 *	  Text is judged as specified, and round-trips or is explained.
 */
#include "core/suggest.h"
#include "fuzz.h"

/* Stands for an encoding whose characters have up to four bytes. */
static int
charlen(const char *text, size_t len)
{
	size_t n = (uint8_t) text[0] % 5;

	return n > 0 && n <= len ? (int) n : -1;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static Muid neighbours[MUID_MAX_SUGGESTIONS];
	const char *text = (const char *) data;
	Muid id, expected;
	MuidMessage message;
	char again[MUID_TEXT_LEN];
	bool valid = muid_decode(text, size, &id);

	REQUIRE(valid == (size == MUID_TEXT_LEN && naive_decode(text, &expected)));
	if (valid)
	{
		muid_encode(&id, again);
		REQUIRE(muid_equal(&id, &expected) && memcmp(again, text, size) == 0);
		return 0;
	}

	muid_excerpt(text, size, charlen, &message);
	muid_explain_text(text, size, charlen, &message);
	muid_excerpt(text, size, NULL, &message);
	require_printable(&message);
	muid_explain_text(text, size, NULL, &message);
	require_printable(&message);
	for (int i = muid_neighbours(text, size, neighbours); i > 0; i--)
		REQUIRE(naive_valid(&neighbours[i - 1]));
	return 0;
}
