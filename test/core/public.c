/*
 * public.c
 *	  The digits of sealed ids, against the naive arithmetic.
 */
#include "core/public.h"
#include "test.h"

static bool
round_trips(const MuidBlock *block)
{
	char text[MUID_SEALED_LEN];
	char expected[MUID_SEALED_LEN];
	MuidBlock again;

	muid_encode_block(block, text);
	naive_to_digits(block->bytes, MUID_BLOCK_LEN, expected, MUID_SEALED_LEN);
	return memcmp(text, expected, MUID_SEALED_LEN) == 0 &&
		   muid_decode_block(text, &again) &&
		   memcmp(block, &again, MUID_BLOCK_LEN) == 0;
}

void
test_public(void)
{
	MuidBlock block;
	bool passed = true;

	for (int round = 0; round < ROUNDS / 10; round++)
	{
		muid_store64(block.bytes, draw());
		muid_store64(block.bytes + 8, draw());
		memset(block.bytes, 0, draw() % (MUID_BLOCK_LEN + 1));
		passed &= round_trips(&block);
	}
	check(passed, "blocks of every magnitude are written and read as specified");

	memset(block.bytes, 0xFF, MUID_BLOCK_LEN);
	check(round_trips(&block), "the last block is written and read");
	check(!muid_decode_block("7n42DGM5Tflk9n8mt7Fhc8", &block),
		  "2^128 is no block");
}
