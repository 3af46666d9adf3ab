/*
 * public.c
 *	  The text of prefixed and sealed ids, as specified in docs/format.md.
 */
#include "core/public.h"

#define BASE 62

/* A block is worked on as 32-bit limbs, and as many digits as fit in one. */
#define LIMBS (MUID_BLOCK_LEN / 4)
#define GROUP_DIGITS 5
#define GROUP_BASE UINT64_C(916132832)

bool
muid_prefix_is_valid(MuidPrefix prefix)
{
	if (prefix.len == 0 || prefix.len > MUID_MAX_PREFIX_LEN)
		return false;
	for (size_t i = 0; i < prefix.len; i++)
	{
		char c = prefix.text[i];

		if (c != '_' && (c < 'a' || c > 'z'))
			return false;
	}
	return prefix.text[0] != '_' && prefix.text[prefix.len - 1] != '_';
}

MuidPublicFault
muid_check_public(const char *text, size_t len, MuidPrefix prefix, size_t digits)
{
	size_t start = prefix.len + 1;

	/* This much is enough to tell that the text is too long. */
	if (len > MUID_MAX_PUBLIC_LEN)
		len = MUID_MAX_PUBLIC_LEN + 1;

	/* The text's own prefix ends at its last underscore. */
	if (len < start || memcmp(text, prefix.text, prefix.len) != 0 ||
		text[prefix.len] != '_' || memchr(text + start, '_', len - start))
		return MUID_PUBLIC_BAD_PREFIX;

	if (len != start + digits || !muid_are_digits(text + start, digits))
		return MUID_PUBLIC_BAD_FORM;
	return MUID_PUBLIC_OK;
}

bool
muid_looks_public(const char *text, size_t len, size_t digits)
{
	MuidPrefix prefix = {text, len > digits ? len - digits - 1 : 0};

	return muid_prefix_is_valid(prefix) &&
		   muid_check_public(text, len, prefix, digits) == MUID_PUBLIC_OK;
}

void
muid_encode_block(const MuidBlock *block, char *text)
{
	uint32_t limbs[LIMBS];
	size_t left = MUID_SEALED_LEN;

	for (size_t i = 0; i < LIMBS; i++)
		limbs[i] = muid_load32(block->bytes + 4 * i);
	while (left > 0)
	{
		uint64_t remainder = 0;

		for (size_t i = 0; i < LIMBS; i++)
		{
			uint64_t part = remainder << 32 | limbs[i];

			limbs[i] = (uint32_t) (part / GROUP_BASE);
			remainder = part % GROUP_BASE;
		}
		for (int n = 0; n < GROUP_DIGITS && left > 0; n++)
		{
			text[--left] = MUID_ALPHABET[remainder % BASE];
			remainder /= BASE;
		}
	}
}

bool
muid_decode_block(const char *text, MuidBlock *block)
{
	uint32_t limbs[LIMBS] = {0};
	size_t done = 0;

	/* The first group is the short one. */
	for (size_t end = MUID_SEALED_LEN % GROUP_DIGITS; end <= MUID_SEALED_LEN;
		 end += GROUP_DIGITS)
	{
		uint64_t carry = muid_value_of_digits(text + done, end - done);

		done = end;
		for (size_t i = LIMBS; i-- > 0; carry >>= 32)
		{
			carry += limbs[i] * GROUP_BASE;
			limbs[i] = (uint32_t) carry;
		}
		if (carry != 0)
			return false;
	}
	for (size_t i = 0; i < LIMBS; i++)
		muid_store32(block->bytes + 4 * i, limbs[i]);
	return true;
}
