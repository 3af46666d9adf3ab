/*
 * public.c
 *	  Public ids are split, judged and read as specified.
 */
#include "core/public.h"
#include "fuzz.h"

/* What comes before the last underscore, in as much of the text as is read. */
static MuidPrefix
own_prefix(const char *text, size_t len)
{
	MuidPrefix prefix = {text, 0};

	for (size_t i = 0; i < len && i <= MUID_MAX_PUBLIC_LEN; i++)
	{
		if (text[i] == '_')
			prefix.len = i;
	}
	return prefix;
}

static bool
all_among(const char *text, size_t len, const char *set)
{
	for (size_t i = 0; i < len; i++)
	{
		if (text[i] == '\0' || strchr(set, text[i]) == NULL)
			return false;
	}
	return true;
}

static void
check_block(const char *digits)
{
	MuidBlock block, expected;
	char again[MUID_SEALED_LEN];
	bool fits = muid_decode_block(digits, &block);

	REQUIRE(fits == naive_from_digits(digits, MUID_SEALED_LEN, expected.bytes,
									  MUID_BLOCK_LEN));
	if (!fits)
		return;
	muid_encode_block(&block, again);
	REQUIRE(memcmp(&block, &expected, MUID_BLOCK_LEN) == 0);
	REQUIRE(memcmp(again, digits, MUID_SEALED_LEN) == 0);
}

static void
check_form(const char *text, size_t len, size_t digits)
{
	const MuidPrefix customer = {"cus", 3};
	MuidPrefix prefix = own_prefix(text, len);
	bool is_customer = prefix.len == 3 && memcmp(text, "cus", 3) == 0;
	bool good_prefix =
		prefix.len >= 1 && prefix.len <= 63 &&
		all_among(text, prefix.len, "abcdefghijklmnopqrstuvwxyz_") &&
		text[0] != '_' && text[prefix.len - 1] != '_';
	bool good_form = len == prefix.len + 1 + digits &&
					 all_among(text + prefix.len + 1, digits, MUID_ALPHABET);
	MuidPublicFault fault = good_form ? MUID_PUBLIC_OK : MUID_PUBLIC_BAD_FORM;

	REQUIRE(muid_prefix_is_valid(prefix) == good_prefix);
	REQUIRE(muid_looks_public(text, len, digits) == (good_prefix && good_form));
	REQUIRE(muid_check_public(text, len, customer, digits) ==
			(is_customer ? fault : MUID_PUBLIC_BAD_PREFIX));
	if (good_prefix)
		REQUIRE(muid_check_public(text, len, prefix, digits) == fault);
	if (good_form && digits == MUID_SEALED_LEN)
		check_block(text + prefix.len + 1);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check_form((const char *) data, size, MUID_TEXT_LEN);
	check_form((const char *) data, size, MUID_SEALED_LEN);
	return 0;
}
