/*
 * import.c
 *	  The mappings from other kinds of id, and the one to uuid.
 *
 * Each keeps the source's time and takes a slot from its other bits, as
 * specified in docs/format.md.
 */
#include "core/import.h"

#include "core/codec.h"

#define LOW_BITS(value, n) ((value) & ((UINT64_C(1) << (n)) - 1))

/* The slots of a millisecond, shared out among the 4096 values of rand_a. */
#define SLOTS_PER_RAND_A UINT64_C(16000000)

#define SMOLID_EPOCH_MS UINT64_C(1735707600000)
#define KSUID_EPOCH_SECS UINT64_C(1400000000)

#define SLOTS_PER_SEC (MUID_NS_PER_SEC * MUID_SLOTS_PER_NS)
#define TYPEID_MAX_PREFIX 63

static const MuidSyntax ulid_syntax = {"a ULID",
									   26,
									   "0123456789abcdefghjkmnpqrstvwxyz",
									   "0-9 and A-Z without I, L, O and U",
									   true,
									   0};
static const MuidSyntax xid_syntax =
	{"an xid", 20, "0123456789abcdefghijklmnopqrstuv", "0-9 and a-v", true, 0};
static const MuidSyntax kid_syntax = {"a kid",
									  16,
									  "0123456789bcdefghjklmnpqrstvwxyz",
									  "0-9 and a-z without a, i, o and u",
									  true,
									  0};
static const MuidSyntax smolid_syntax = {"a smolid",
										 13,
										 "abcdefghijklmnopqrstuvwxyz234567",
										 "a-z and 2-7",
										 true,
										 0};
static const MuidSyntax objectid_syntax =
	{"an ObjectId", 24, "0123456789abcdef", "0-9 and a-f", true, 0};
static const MuidSyntax ksuid_syntax = {"a KSUID",	   27,
										MUID_ALPHABET, "0-9, A-Z and a-z",
										false,		   0};

typedef struct Bits128
{
	uint64_t high;
	uint64_t low;
} Bits128;

/* Whether the text fits the syntax; if not, says why. */
static bool
check_syntax(const MuidSyntax *syntax, const char *text, size_t len,
			 MuidCharLen charlen, MuidMessage *why)
{
	bool valid = len == syntax->len;

	for (size_t i = 0; valid && i < len; i++)
		valid = muid_syntax_digit(syntax, text[i]) >= 0;
	if (!valid)
		(void) muid_explain_syntax(syntax, text, len, charlen, why);
	return valid;
}

/* Reads base 16 or 32, keeping the low 128 bits. */
static bool
read_bits(const MuidSyntax *syntax, const char *text, size_t len,
		  MuidCharLen charlen, Bits128 *bits, MuidMessage *why)
{
	int width = strlen(syntax->alphabet) == 16 ? 4 : 5;

	if (!check_syntax(syntax, text, len, charlen, why))
		return false;
	*bits = (Bits128){0, 0};
	for (size_t i = 0; i < len; i++)
	{
		bits->high = bits->high << width | bits->low >> (64 - width);
		bits->low =
			bits->low << width | (uint64_t) muid_syntax_digit(syntax, text[i]);
	}
	return true;
}

/* The 64 bits that start "shift" bits, 1 to 63, above the lowest. */
static uint64_t
bits_from(Bits128 bits, int shift)
{
	return bits.high << (64 - shift) | bits.low >> shift;
}

static MuidImportResult
place(uint64_t units, uint64_t unit_ns, uint64_t slot, Muid *id)
{
	return muid_at_slot(units, unit_ns, slot, id) ? MUID_IMPORT_OK
												  : MUID_IMPORT_OUT_OF_RANGE;
}

/* The modulus is 2^16 * 10^6, so the low 16 of the 80 bits stay as they are. */
static MuidImportResult
place_ulid(Bits128 bits, Muid *id)
{
	return place(bits.high >> 16, MUID_NS_PER_MS,
				 (bits_from(bits, 16) % MUID_NS_PER_MS) << 16 |
					 LOW_BITS(bits.low, 16),
				 id);
}

static MuidImportResult
read_ulid(const MuidSyntax *syntax, const char *text, size_t len,
		  MuidCharLen charlen, Muid *id, MuidMessage *why)
{
	Bits128 bits;

	if (!read_bits(syntax, text, len, charlen, &bits, why))
		return MUID_IMPORT_MALFORMED;
	if (text[0] > '7')
	{
		MUID_SAY(why,
				 "The first character%s is above \"7\", so the value overflows 128 bits.",
				 syntax->offset > 0 ? " after the prefix" : "");
		return MUID_IMPORT_MALFORMED;
	}
	return place_ulid(bits, id);
}

MuidImportResult
muid_import_ulid(const char *text, size_t len, MuidCharLen charlen, Muid *id,
				 MuidMessage *why)
{
	return read_ulid(&ulid_syntax, text, len, charlen, id, why);
}

MuidImportResult
muid_import_ulid_bytes(const uint8_t *uuid, Muid *id)
{
	return place_ulid((Bits128){muid_load64(uuid), muid_load64(uuid + 8)}, id);
}

MuidImportResult
muid_import_typeid(const char *text, size_t len, MuidCharLen charlen, Muid *id,
				   MuidMessage *why)
{
	MuidSyntax prefix = {"a prefix",  0,	"abcdefghijklmnopqrstuvwxyz_",
						 "a-z and _", true, 0};
	MuidSyntax suffix = ulid_syntax;

	if (len > TYPEID_MAX_PREFIX + 1 + suffix.len &&
		text[len - suffix.len - 1] == '_')
	{
		MUID_SAY(why, "The prefix is longer than %d characters.",
				 TYPEID_MAX_PREFIX);
		return MUID_IMPORT_MALFORMED;
	}

	/* An underscore further on cannot end a prefix, and is a bad character. */
	suffix.name = "a TypeID without its prefix";
	for (size_t i = 0; i < len && i <= TYPEID_MAX_PREFIX; i++)
	{
		if (text[i] == '_')
			suffix.offset = i + 1;
	}
	if (suffix.offset > 0)
	{
		prefix.len = suffix.offset - 1;
		if (!check_syntax(&prefix, text, prefix.len, charlen, why))
			return MUID_IMPORT_MALFORMED;
		if (text[0] == '_' || text[prefix.len - 1] == '_')
		{
			MUID_SAY(why, "The prefix must begin and end with a letter.");
			return MUID_IMPORT_MALFORMED;
		}
	}
	return read_ulid(&suffix, text + suffix.offset, len - suffix.offset,
					 charlen, id, why);
}

MuidImportResult
muid_import_objectid(const char *text, size_t len, MuidCharLen charlen,
					 Muid *id, MuidMessage *why)
{
	Bits128 bits;

	if (!read_bits(&objectid_syntax, text, len, charlen, &bits, why))
		return MUID_IMPORT_MALFORMED;
	return place(bits.high, MUID_NS_PER_SEC, bits.low % SLOTS_PER_SEC, id);
}

MuidImportResult
muid_import_ksuid(const char *text, size_t len, MuidCharLen charlen, Muid *id,
				  MuidMessage *why)
{
	uint8_t bytes[20] = {0};
	uint64_t slot = 0;

	if (!check_syntax(&ksuid_syntax, text, len, charlen, why))
		return MUID_IMPORT_MALFORMED;
	for (size_t i = 0; i < len; i++)
	{
		int carry = muid_syntax_digit(&ksuid_syntax, text[i]);

		for (size_t b = sizeof(bytes); b-- > 0; carry >>= 8)
		{
			carry += bytes[b] * 62;
			bytes[b] = (uint8_t) carry;
		}
		if (carry != 0)
		{
			MUID_SAY(why, "The value overflows 160 bits.");
			return MUID_IMPORT_MALFORMED;
		}
	}
	for (size_t b = sizeof(uint32_t); b < sizeof(bytes); b++)
		slot = (slot << 8 | bytes[b]) % SLOTS_PER_SEC;
	return place(KSUID_EPOCH_SECS + muid_load32(bytes), MUID_NS_PER_SEC, slot,
				 id);
}

MuidImportResult
muid_import_snowflake(int64_t number, int64_t epoch_ms, Muid *id,
					  MuidMessage *why)
{
	if (number < 0)
	{
		MUID_SAY(why, "The number is negative.");
		return MUID_IMPORT_MALFORMED;
	}

	/* A time before 1970 wraps round, to far past the last id. */
	return place((uint64_t) epoch_ms + ((uint64_t) number >> 22),
				 MUID_NS_PER_MS, LOW_BITS((uint64_t) number, 22), id);
}

MuidImportResult
muid_import_xid(const char *text, size_t len, MuidCharLen charlen, Muid *id,
				MuidMessage *why)
{
	Bits128 bits;

	if (!read_bits(&xid_syntax, text, len, charlen, &bits, why))
		return MUID_IMPORT_MALFORMED;
	if (LOW_BITS(bits.low, 4) != 0)
	{
		MUID_SAY(why,
				 "The last character must be \"0\" or \"g\", whose padding bits are zero.");
		return MUID_IMPORT_MALFORMED;
	}
	return place(bits.high >> 4, MUID_NS_PER_SEC,
				 bits_from(bits, 4) % SLOTS_PER_SEC, id);
}

MuidImportResult
muid_import_kid(const char *text, size_t len, MuidCharLen charlen, Muid *id,
				MuidMessage *why)
{
	Bits128 bits;

	if (!read_bits(&kid_syntax, text, len, charlen, &bits, why))
		return MUID_IMPORT_MALFORMED;
	return place(bits_from(bits, 32), MUID_NS_PER_MS, LOW_BITS(bits.low, 32),
				 id);
}

MuidImportResult
muid_import_smolid(const char *text, size_t len, MuidCharLen charlen, Muid *id,
				   MuidMessage *why)
{
	Bits128 bits;

	if (!read_bits(&smolid_syntax, text, len, charlen, &bits, why))
		return MUID_IMPORT_MALFORMED;
	if (LOW_BITS(bits.low, 1) != 0)
	{
		MUID_SAY(why, "The padding bit in the last character is not zero.");
		return MUID_IMPORT_MALFORMED;
	}
	return muid_import_smolid_bits(bits_from(bits, 1), id, why);
}

MuidImportResult
muid_import_smolid_bits(uint64_t bits, Muid *id, MuidMessage *why)
{
	int version = (int) LOW_BITS(bits >> 21, 2);

	if (version != 1)
	{
		MUID_SAY(why, "The version is %d, not 1.", version);
		return MUID_IMPORT_MALFORMED;
	}
	return place(SMOLID_EPOCH_MS + (bits >> 23), MUID_NS_PER_MS,
				 LOW_BITS(bits, 23), id);
}

MuidImportResult
muid_import_uuid(const uint8_t *uuid, bool exact, Muid *id, MuidMessage *why)
{
	uint64_t high = muid_load64(uuid);
	uint64_t low = muid_load64(uuid + 8);
	int version = (int) LOW_BITS(high >> 12, 4);
	uint64_t rand_a = LOW_BITS(high, 12);
	uint64_t rand_b = LOW_BITS(low, 62);

	if (version != 7)
		MUID_SAY(why, "The UUID has version %d, not 7.", version);
	else if (low >> 62 != 2)
		MUID_SAY(why, "The UUID's variant is not that of RFC 9562.");
	else if (exact && rand_b >= SLOTS_PER_RAND_A)
		MUID_SAY(why,
				 "The UUID was not made from a muid, and has more bits than one can keep.");
	else
		return place(high >> 16, MUID_NS_PER_MS,
					 rand_a * SLOTS_PER_RAND_A + rand_b % SLOTS_PER_RAND_A, id);
	return MUID_IMPORT_MALFORMED;
}

void
muid_export_uuid(const Muid *id, uint8_t *uuid)
{
	MuidFields fields = muid_unpack(id);
	uint64_t ms = fields.timestamp / MUID_NS_PER_MS;
	uint64_t slot = muid_slot(fields, MUID_NS_PER_MS);

	muid_store64(uuid, ms << 16 | 7 << 12 | slot / SLOTS_PER_RAND_A);
	muid_store64(uuid + 8, UINT64_C(2) << 62 | slot % SLOTS_PER_RAND_A);
}
