/*
 * codec.c
 *	  Bytes, text, order, suggestions and the mark, against naive.c.
 */
#include "core/mark.h"
#include "core/number.h"
#include "core/suggest.h"
#include "test.h"

static int
sign(int value)
{
	return (value > 0) - (value < 0);
}

static void
test_valid_ids(void)
{
	bool packs = true, encodes = true, decodes = true, orders = true;

	for (int round = 0; round < ROUNDS; round++)
	{
		MuidFields fields = draw_fields();
		Muid expected = naive_pack(fields);
		Muid id, other;
		char text[16], other_text[16];

		muid_pack(fields, &id);
		packs &= memcmp(&id, &expected, 12) == 0;

		muid_encode(&expected, other_text);
		naive_encode(&expected, text);
		encodes &= memcmp(text, other_text, 16) == 0;
		decodes &= muid_decode(text, 16, &id) && memcmp(&id, &expected, 12) == 0;

		other = naive_pack(
			round % 2 ? draw_fields()
					  : (MuidFields){fields.timestamp, (uint16_t) draw()});
		naive_encode(&other, other_text);
		orders &=
			muid_compare(&id, &other) == sign(memcmp(&id, &other, 12)) &&
			muid_compare(&id, &other) == sign(memcmp(text, other_text, 16)) &&
			muid_compare(&id, &id) == 0;
	}
	check(packs, "fields pack to the specified bytes");
	check(encodes, "bytes encode to the specified text");
	check(decodes, "text decodes to the specified bytes");
	check(orders, "ids, their bytes and their texts have one order");
}

static void
test_damaged_ids(void)
{
	bool texts = true, bytes = true;
	Muid id, expected;

	/* Every byte value, at every position of a few ids. */
	for (int round = 0; round < 50 * 16 * 256; round++)
	{
		Muid damaged = naive_pack(draw_fields());
		char text[16];

		naive_encode(&damaged, text);
		text[round / 256 % 16] = (char) round;
		texts &= muid_decode(text, 16, &id) == naive_decode(text, &expected);
		damaged.bytes[round / 256 % 12] = (uint8_t) round;
		bytes &= muid_from_bytes(&damaged, 12, &id) == naive_valid(&damaged);
	}
	check(texts, "damaged text is judged as specified");
	check(bytes, "damaged bytes are judged as specified");

	bytes = true;
	for (int round = 0; round < 3 * 65536; round++)
	{
		Muid near =
			naive_pack((MuidFields){MUID_LAST_TIMESTAMP - 1 + round / 65536,
									(uint16_t) round});

		bytes &= muid_from_bytes(&near, 12, &id) == naive_valid(&near);
	}
	check(bytes, "the bound is exact");
}

static void
test_suggestions(void)
{
	static Muid ids[MUID_MAX_SUGGESTIONS];
	int typos = 0, found = 0, alone = 0;

	while (typos < 2000)
	{
		Muid id = naive_pack(draw_fields());
		Muid ignored;
		char text[16];
		int at = (int) (draw() % 15);
		int count;

		naive_encode(&id, text);
		if (typos % 2)
			text[at + draw() % 2] = MUID_ALPHABET[draw() % 62];
		else
		{
			char first = text[at];

			text[at] = text[at + 1];
			text[at + 1] = first;
		}
		if (naive_decode(text, &ignored))
			continue;
		typos++;
		count = muid_neighbours(text, 16, ids);
		for (int i = 0; i < count; i++)
			found += memcmp(&ids[i], &id, 12) == 0;
		alone += count == 1;
	}
	check(found == typos, "a typo's suggestions hold the original, once");
	check(alone > typos * 97 / 100, "and nearly always nothing else");
}

static void
test_mark(void)
{
	static const char stored[] = "muid 1 9rMegDyH7MukvRLc\n";
	const MuidFields fields = {UINT64_C(1765324967068750178), 22629};
	MuidFields mark = {0, 0};
	char content[MUID_MARK_LEN];
	bool refused = true;

	muid_mark_format(fields, content);
	check(sizeof(content) == 24 && memcmp(content, stored, 24) == 0,
		  "the mark file is written in format 1");
	check(muid_mark_parse(stored, 24, &mark) &&
			  mark.timestamp == fields.timestamp &&
			  mark.discriminator == fields.discriminator,
		  "a mark file in format 1 is read");

	for (int bit = 0; bit < 24 * 8; bit++)
	{
		memcpy(content, stored, sizeof(content));
		content[bit / 8] = (char) (content[bit / 8] ^ 1 << bit % 8);
		refused &= !muid_mark_parse(content, 24, &mark) &&
				   !muid_mark_parse(stored, bit / 8, &mark);
	}
	check(refused, "a mark with a flipped bit or cut short is refused");
}

static void
test_numbers(void)
{
	static const char *const bad[] = {"",	 "-1",	  "+1",
									  " 1",	 "1 ",	  "1.0",
									  "0x1", "65536", "18446744073709551617"};
	bool refused = true;
	uint64_t n;

	for (size_t i = 0; i < sizeof(bad) / sizeof(bad[0]); i++)
		refused &= !muid_parse_number(bad[i], 65535, &n);
	check(refused, "only plain numbers in range are parsed");
	check(muid_parse_number("010", 65535, &n) && n == 10,
		  "a leading zero is not octal");
	check(muid_parse_number("18446744073709551615", UINT64_MAX, &n) &&
			  n == UINT64_MAX &&
			  !muid_parse_number("18446744073709551616", UINT64_MAX, &n),
		  "numbers do not wrap");
}

void
test_codec(void)
{
	check(naive_crc((const uint8_t *) "123456789", 9) == 0x29B1,
		  "the reference CRC gives the published check value");
	test_valid_ids();
	test_damaged_ids();
	test_suggestions();
	test_mark();
	test_numbers();
}
