/*
 * naive.c
 *	  The format done the slow and obvious way, sharing no code with the core.
 */
#include "test.h"

static const char digits[] =
	"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

uint16_t
naive_crc(const uint8_t *bytes, size_t len)
{
	unsigned crc = 0xFFFF;

	for (size_t bit = 0; bit < 8 * len; bit++)
	{
		unsigned in = bytes[bit / 8] >> (7 - bit % 8) & 1;

		crc = (crc << 1 & 0xFFFF) ^ (crc >> 15 != in ? 0x1021 : 0);
	}
	return (uint16_t) crc;
}

Muid
naive_pack(MuidFields fields)
{
	Muid id;
	uint16_t crc;

	for (int i = 0; i < 8; i++)
		id.bytes[i] = (uint8_t) (fields.timestamp >> (56 - 8 * i));
	id.bytes[8] = (uint8_t) (fields.discriminator / 256);
	id.bytes[9] = (uint8_t) (fields.discriminator % 256);
	crc = naive_crc(id.bytes, 10);
	id.bytes[10] = (uint8_t) (crc / 256);
	id.bytes[11] = (uint8_t) (crc % 256);
	return id;
}

bool
naive_valid(const Muid *id)
{
	static const uint8_t bound[] = {0x9A, 0x09, 0xAF, 0xBA, 0xE8, 0x30,
									0x50, 0xA9, 0xDE, 0x01, 0x00, 0x00};

	return memcmp(id->bytes, bound, 12) < 0 &&
		   naive_crc(id->bytes, 10) == id->bytes[10] * 256 + id->bytes[11];
}

/* A big-endian number of up to 16 bytes, in base 62. */
void
naive_to_digits(const uint8_t *bytes, int len, char *text, int width)
{
	uint8_t rest[16];

	memcpy(rest, bytes, len);
	for (int position = width - 1; position >= 0; position--)
	{
		int carry = 0;

		for (int i = 0; i < len; i++)
		{
			carry = carry * 256 + rest[i];
			rest[i] = (uint8_t) (carry / 62);
			carry %= 62;
		}
		text[position] = digits[carry];
	}
}

/* Returns false for a bad character, or a number that does not fit. */
bool
naive_from_digits(const char *text, int width, uint8_t *bytes, int len)
{
	memset(bytes, 0, len);
	for (int position = 0; position < width; position++)
	{
		const char *digit =
			text[position] ? strchr(digits, text[position]) : NULL;
		int carry;

		if (digit == NULL)
			return false;
		carry = (int) (digit - digits);
		for (int i = len - 1; i >= 0; i--)
		{
			carry += bytes[i] * 62;
			bytes[i] = (uint8_t) (carry % 256);
			carry /= 256;
		}
		if (carry != 0)
			return false;
	}
	return true;
}

void
naive_encode(const Muid *id, char *text)
{
	naive_to_digits(id->bytes, 12, text, 16);
}

bool
naive_decode(const char *text, Muid *id)
{
	return naive_from_digits(text, 16, id->bytes, 12) && naive_valid(id);
}
