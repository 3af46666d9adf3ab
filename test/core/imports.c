/*
 * imports.c
 *	  The imports, against the specification read a bit at a time.
 */
#include "core/import.h"
#include "test.h"

typedef struct Scheme
{
	const char *name;
	MuidTextImport *import;
	const char *alphabet;
	const char *pattern; /* the bits: 0, 1, t for time, s for slot */
	uint64_t unit_ns;
	uint64_t epoch;
} Scheme;

#define T8 "tttttttt"
#define T32 T8 T8 T8 T8
#define S8 "ssssssss"
#define S32 S8 S8 S8 S8

/* Top bits of a 48-bit time are 0, so that most ids fall inside the range. */
static const Scheme schemes[] = {
	{"ULIDs map as specified", muid_import_ulid,
	 "0123456789ABCDEFGHJKMNPQRSTVWXYZ", "000000tttt" T8 T32 S32 S32 S8 S8,
	 1000000, 0},
	{"TypeIDs map as specified", muid_import_typeid,
	 "0123456789abcdefghjkmnpqrstvwxyz", "000000tttt" T8 T32 S32 S32 S8 S8,
	 1000000, 0},
	{"ObjectIds map as specified", muid_import_objectid, "0123456789abcdef",
	 T32 S32 S32, 1000000000, 0},
	{"xids map as specified", muid_import_xid,
	 "0123456789abcdefghijklmnopqrstuv", T32 S32 S32 "0000", 1000000000, 0},
	{"kids map as specified", muid_import_kid,
	 "0123456789bcdefghjklmnpqrstvwxyz", "0000tttt" T8 T32 S32, 1000000, 0},
	{"smolids map as specified", muid_import_smolid,
	 "abcdefghijklmnopqrstuvwxyz234567", T32 T8 "t01sssss" S8 S8 "0", 1000000,
	 UINT64_C(1735707600000)},
};

static bool
imports_one(const Scheme *scheme)
{
	char text[32];
	size_t len = 0;
	size_t base = strlen(scheme->alphabet);
	size_t width = base == 16 ? 4 : 5;
	uint64_t time = 0, slot = 0, digit = 0;
	MuidImportResult result;
	MuidMessage why;
	Muid id, expected;

	for (size_t i = 0; scheme->pattern[i] != '\0'; i++)
	{
		char kind = scheme->pattern[i];
		uint64_t bit = kind == '0' ? 0 : kind == '1' ? 1 : draw() % 2;

		if (kind == 't')
			time = time * 2 + bit;
		else if (kind != '0')
			slot = (slot * 2 + bit) % (scheme->unit_ns * 65536);
		digit = digit * 2 + bit;
		if (i % width == width - 1)
			text[len++] = scheme->alphabet[digit % base];
	}
	result = scheme->import(text, len, NULL, &id, &why);
	expected = naive_pack(
		(MuidFields){(time + scheme->epoch) * scheme->unit_ns + slot / 65536,
					 (uint16_t) slot});
	if (!naive_valid(&expected))
		return result == MUID_IMPORT_OUT_OF_RANGE;
	return result == MUID_IMPORT_OK && memcmp(&id, &expected, 12) == 0;
}

static void
test_uuids(void)
{
	static const uint8_t vector[] = {0x01, 0x9B, 0x05, 0x91, 0x4C, 0x9C,
									 0x7C, 0x00, 0x80, 0x00, 0x00, 0x00,
									 0x00, 0xB2, 0x58, 0x65};
	bool lossless = true, ordered = true;
	uint8_t uuid[16], other_uuid[16];
	MuidMessage why;
	Muid id = naive_pack((MuidFields){UINT64_C(1765324967068750178), 22629});

	muid_export_uuid(&id, uuid);
	check(memcmp(uuid, vector, 16) == 0, "an id exports to the specified uuid");

	for (int round = 0; round < ROUNDS; round++)
	{
		MuidFields fields = draw_fields();
		Muid back, other;

		id = naive_pack(fields);
		fields.timestamp ^= draw() % 1024;
		other = naive_pack(fields);
		muid_export_uuid(&id, uuid);
		muid_export_uuid(&other, other_uuid);
		lossless &= muid_import_uuid(uuid, true, &back, &why) == MUID_IMPORT_OK &&
					memcmp(&id, &back, 12) == 0;
		ordered &= (memcmp(&id, &other, 12) < 0) ==
				   (memcmp(uuid, other_uuid, 16) < 0);
	}
	check(lossless, "ids come back from uuid");
	check(ordered, "uuids keep the order of their ids");
}

void
test_imports(void)
{
	for (size_t i = 0; i < sizeof(schemes) / sizeof(schemes[0]); i++)
	{
		bool passed = true;

		for (int round = 0; round < ROUNDS / 10; round++)
			passed &= imports_one(&schemes[i]);
		check(passed, schemes[i].name);
	}
	test_uuids();
}
