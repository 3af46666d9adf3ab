/*
 * import.c
 *	  The mappings from other kinds of id, and the one to uuid.
 *
 * Each keeps the source's time and takes a slot from its other bits, as
 * specified in docs/format.md.
 */
#include "core/import.h"

#define LOW_BITS(value, n) ((value) & ((UINT64_C(1) << (n)) - 1))

/* The slots of a millisecond, shared out among the 4096 values of rand_a. */
#define SLOTS_PER_RAND_A UINT64_C(16000000)

#define SMOLID_EPOCH_MS UINT64_C(1735707600000)

static const MuidSyntax ulid_syntax = {"a ULID", 26,
									   "0123456789abcdefghjkmnpqrstvwxyz",
									   "0-9 and A-Z without I, L, O and U",
									   true};
static const MuidSyntax xid_syntax = {"an xid", 20,
									  "0123456789abcdefghijklmnopqrstuv",
									  "0-9 and a-v", true};
static const MuidSyntax kid_syntax = {"a kid", 16,
									  "0123456789bcdefghjklmnpqrstvwxyz",
									  "0-9 and a-z without a, i, o and u", true};
static const MuidSyntax smolid_syntax = {"a smolid", 13,
										 "abcdefghijklmnopqrstuvwxyz234567",
										 "a-z and 2-7", true};

typedef struct Bits128
{
	uint64_t high;
	uint64_t low;
} Bits128;

/* Reads base 32, keeping the low 128 bits. */
static bool
read_base32(const MuidSyntax *syntax, const char *text, size_t len,
			MuidCharLen charlen, Bits128 *bits, MuidMessage *why)
{
	bool valid = len == syntax->len;

	*bits = (Bits128){0, 0};
	for (size_t i = 0; valid && i < len; i++)
	{
		int digit = muid_syntax_digit(syntax, text[i]);

		valid = digit >= 0;
		bits->high = bits->high << 5 | bits->low >> 59;
		bits->low = bits->low << 5 | (uint64_t) digit;
	}
	if (!valid)
		(void) muid_explain_syntax(syntax, text, len, charlen, why);
	return valid;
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
												  : MUID_IMPORT_TOO_LATE;
}

MuidImportResult
muid_import_ulid(const char *text, size_t len, MuidCharLen charlen, Muid *id,
				 MuidMessage *why)
{
	Bits128 bits;

	if (!read_base32(&ulid_syntax, text, len, charlen, &bits, why))
		return MUID_IMPORT_MALFORMED;
	if (text[0] > '7')
	{
		MUID_SAY(why,
				 "The first character is above \"7\", so the value overflows 128 bits.");
		return MUID_IMPORT_MALFORMED;
	}

	/* The modulus is 2^16 * 10^6, so the low 16 of the 80 bits stay as is. */
	return place(bits.high >> 16, MUID_NS_PER_MS,
				 (bits_from(bits, 16) % MUID_NS_PER_MS) << 16 |
					 LOW_BITS(bits.low, 16),
				 id);
}

MuidImportResult
muid_import_xid(const char *text, size_t len, MuidCharLen charlen, Muid *id,
				MuidMessage *why)
{
	Bits128 bits;

	if (!read_base32(&xid_syntax, text, len, charlen, &bits, why))
		return MUID_IMPORT_MALFORMED;
	if (LOW_BITS(bits.low, 4) != 0)
	{
		MUID_SAY(why,
				 "The last character must be \"0\" or \"g\", whose padding bits are zero.");
		return MUID_IMPORT_MALFORMED;
	}
	return place(bits.high >> 4, MUID_NS_PER_SEC,
				 bits_from(bits, 4) % (MUID_NS_PER_SEC * MUID_SLOTS_PER_NS), id);
}

MuidImportResult
muid_import_kid(const char *text, size_t len, MuidCharLen charlen, Muid *id,
				MuidMessage *why)
{
	Bits128 bits;

	if (!read_base32(&kid_syntax, text, len, charlen, &bits, why))
		return MUID_IMPORT_MALFORMED;
	return place(bits_from(bits, 32), MUID_NS_PER_MS, LOW_BITS(bits.low, 32),
				 id);
}

MuidImportResult
muid_import_smolid(const char *text, size_t len, MuidCharLen charlen, Muid *id,
				   MuidMessage *why)
{
	Bits128 bits;

	if (!read_base32(&smolid_syntax, text, len, charlen, &bits, why))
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
