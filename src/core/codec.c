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

/* Each character's value plus one, so that zero marks every other byte. */
/* clang-format off */
static const uint8_t digit_plus_one[256] = {
	['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
	['A'] = 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
	24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
	['a'] = 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49,
	50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62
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

/* A byte outside the alphabet sets the top bit of *seen. */
static inline uint32_t
get_4_digits(const char *text, uint32_t *seen)
{
	uint32_t a = digit_plus_one[(uint8_t) text[0]] - 1U;
	uint32_t b = digit_plus_one[(uint8_t) text[1]] - 1U;
	uint32_t c = digit_plus_one[(uint8_t) text[2]] - 1U;
	uint32_t d = digit_plus_one[(uint8_t) text[3]] - 1U;

	*seen |= a | b | c | d;
	return (a * 62 + b) * POW62_2 + c * 62 + d;
}

static inline uint64_t
get_8_digits(const char *text, uint32_t *seen)
{
	uint64_t high = get_4_digits(text, seen);

	return high * POW62_4 + get_4_digits(text + 4, seen);
}

bool
muid_decode(const char *text, size_t len, Muid *id)
{
	uint32_t seen = 0;
	uint64_t high;
	uint64_t low;
	uint64_t timestamp;

	if (len != MUID_TEXT_LEN)
		return false;
	high = get_8_digits(text, &seen);
	low = get_8_digits(text + 8, &seen);
	if (seen >> 31)
		return false;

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
