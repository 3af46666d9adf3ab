/*
 * codec.c
 *	  Base 62 for a 96-bit number, in 64-bit arithmetic.
 */
#include "core/codec.h"

#define POW62_2 UINT32_C(3844)
#define POW62_4 UINT32_C(14776336)
#define POW62_6 UINT64_C(56800235584)
#define POW62_8 UINT64_C(218340105584896)
#define POW31_6 (POW62_6 >> 6)

/*
 * For each of the four places in a group, what a character adds to the group's
 * value, plus IS_DIGIT.  Any other byte adds nothing, so the top byte of a sum
 * counts the good characters.
 */
#define IS_DIGIT (UINT32_C(1) << 24)

/* clang-format off */
#define VALUES_2(n, weight) IS_DIGIT + (n) * (weight), IS_DIGIT + ((n) + 1) * (weight)
#define VALUES_6(n, w) VALUES_2(n, w), VALUES_2((n) + 2, w), VALUES_2((n) + 4, w)
#define VALUES_10(n, w) VALUES_6(n, w), VALUES_2((n) + 6, w), VALUES_2((n) + 8, w)
#define VALUES_26(n, w) VALUES_10(n, w), VALUES_10((n) + 10, w), VALUES_6((n) + 20, w)
#define PLACE(w) {['0'] = VALUES_10(0, w), ['A'] = VALUES_26(10, w), ['a'] = VALUES_26(36, w)}

static const uint32_t place_values[4][256] = {
	PLACE(62 * POW62_2), PLACE(POW62_2), PLACE(62), PLACE(1)
};

#define DIGIT(n) ((n) < 10 ? '0' + (n) : (n) < 36 ? 'A' - 10 + (n) : 'a' - 36 + (n))
#define PAIR(a, b) {DIGIT(a), DIGIT(b)}
#define PAIRS_2(a, b) PAIR(a, b), PAIR(a, (b) + 1)
#define PAIRS_10(a, b) \
	PAIRS_2(a, b), PAIRS_2(a, (b) + 2), PAIRS_2(a, (b) + 4), \
	PAIRS_2(a, (b) + 6), PAIRS_2(a, (b) + 8)
#define ROW(a) \
	PAIRS_10(a, 0), PAIRS_10(a, 10), PAIRS_10(a, 20), PAIRS_10(a, 30), \
	PAIRS_10(a, 40), PAIRS_10(a, 50), PAIRS_2(a, 60)
#define ROWS_2(a) ROW(a), ROW((a) + 1)
#define ROWS_10(a) \
	ROWS_2(a), ROWS_2((a) + 2), ROWS_2((a) + 4), ROWS_2((a) + 6), ROWS_2((a) + 8)

/* The two characters of each number below 62^2. */
static const char digit_pairs[POW62_2][2] = {
	ROWS_10(0), ROWS_10(10), ROWS_10(20), ROWS_10(30), ROWS_10(40),
	ROWS_10(50), ROWS_2(60)
};
/* clang-format on */

static inline void
put_4_digits(char *text, uint32_t value)
{
	memcpy(text, digit_pairs[value / POW62_2], 2);
	memcpy(text + 2, digit_pairs[value % POW62_2], 2);
}

static inline void
put_6_digits(char *text, uint64_t value)
{
	memcpy(text, digit_pairs[value / POW62_4], 2);
	put_4_digits(text + 2, (uint32_t) (value % POW62_4));
}

/*
 * One long division by 62^6 leaves a quotient that fits 64 bits.  Dividing by
 * its factor 2^6 first, with a shift, leaves the divisor 31^6, which is small
 * enough for the remainder to be carried in 64 bits too.  All divisors are
 * constants, which compilers turn into multiplications.
 */
void
muid_encode(const Muid *id, char *text)
{
	uint64_t timestamp = muid_timestamp(id);
	uint32_t tail = muid_tail(id);
	uint64_t carry = (timestamp % POW31_6) << 26 | tail >> 6;
	uint64_t first_10 = (timestamp / POW31_6) << 26 | carry / POW31_6;
	uint64_t last_6 = (carry % POW31_6) << 6 | (tail & 63);

	/* The modulo keeps a corrupt value, above the bound, inside the table. */
	put_4_digits(text, (uint32_t) (first_10 / POW62_6) % POW62_4);
	put_6_digits(text + 4, first_10 % POW62_6);
	put_6_digits(text + 10, last_6);
}

/* The result is IS_DIGIT or more if any character is outside the alphabet. */
static inline uint32_t
get_4_digits(const char *text)
{
	return place_values[0][(uint8_t) text[0]] +
		   place_values[1][(uint8_t) text[1]] +
		   place_values[2][(uint8_t) text[2]] +
		   place_values[3][(uint8_t) text[3]] - 4 * IS_DIGIT;
}

bool
muid_decode(const char *text, size_t len, Muid *id)
{
	uint32_t a, b, c, d;
	uint64_t high;
	uint64_t low;
	uint64_t timestamp;

	if (len != MUID_TEXT_LEN)
		return false;
	a = get_4_digits(text);
	b = get_4_digits(text + 4);
	c = get_4_digits(text + 8);
	d = get_4_digits(text + 12);
	if ((a | b | c | d) >= IS_DIGIT)
		return false;
	high = (uint64_t) a * POW62_4 + b;
	low = (uint64_t) c * POW62_4 + d;

	/* high * 62^8 + low, by 32-bit halves; all three are below 2^48. */
	low += (high & UINT32_MAX) * (POW62_8 & UINT32_MAX);
	timestamp = high * (POW62_8 >> 32) +
				(high >> 32) * (POW62_8 & UINT32_MAX) + (low >> 32);

	muid_store64(id->bytes, timestamp);
	muid_store32(id->bytes + 8, (uint32_t) low);
	return muid_crc(timestamp, (uint16_t) (low >> 16)) == (uint16_t) low;
}

bool
muid_from_bytes(const void *bytes, size_t len, Muid *id)
{
	if (len != MUID_LEN)
		return false;
	memcpy(id, bytes, MUID_LEN);
	return muid_in_range(muid_unpack(id)) && muid_checksum_matches(id);
}

bool
muid_are_digits(const char *text, size_t len)
{
	uint32_t common = IS_DIGIT;

	for (size_t i = 0; i < len; i++)
		common &= place_values[3][(uint8_t) text[i]];
	return common != 0;
}

uint32_t
muid_value_of_digits(const char *text, size_t len)
{
	uint32_t value = 0;

	for (size_t i = 0; i < len; i++)
		value = value * 62 + (place_values[3][(uint8_t) text[i]] - IS_DIGIT);
	return value;
}
