/*
 * imports.c
 *	  An import gives a valid id, which round-trips through uuid, or a reason.
 */
#include "core/import.h"
#include "fuzz.h"

static void
require_sound(MuidImportResult result, const Muid *id, MuidMessage *why)
{
	uint8_t uuid[MUID_UUID_LEN];
	Muid again;

	if (result == MUID_IMPORT_MALFORMED)
	{
		REQUIRE(why->text[0] != '\0');
		require_printable(why);
	}
	else if (result == MUID_IMPORT_OK)
	{
		REQUIRE(naive_valid(id));
		muid_export_uuid(id, uuid);
		REQUIRE(muid_import_uuid(uuid, true, &again, why) == MUID_IMPORT_OK);
		REQUIRE(muid_equal(id, &again));
	}
	why->text[0] = '\0';
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	MuidTextImport *const imports[] = {muid_import_ulid,
									   muid_import_xid,
									   muid_import_kid,
									   muid_import_smolid,
									   muid_import_typeid,
									   muid_import_objectid,
									   muid_import_ksuid};
	MuidMessage why = {""};
	uint8_t uuid[MUID_UUID_LEN];
	Muid id;

	for (size_t i = 0; i < sizeof(imports) / sizeof(imports[0]); i++)
		require_sound(imports[i]((const char *) data, size, NULL, &id, &why),
					  &id, &why);
	if (size == sizeof(uint64_t))
		require_sound(muid_import_smolid_bits(muid_load64(data), &id, &why),
					  &id, &why);
	if (size == MUID_UUID_LEN)
	{
		require_sound(muid_import_snowflake((int64_t) muid_load64(data),
											(int64_t) muid_load64(data + 8),
											&id, &why),
					  &id, &why);
		require_sound(muid_import_ulid_bytes(data, &id), &id, &why);
		require_sound(muid_import_uuid(data, false, &id, &why), &id, &why);
		if (muid_import_uuid(data, true, &id, &why) == MUID_IMPORT_OK)
		{
			muid_export_uuid(&id, uuid);
			REQUIRE(memcmp(uuid, data, size) == 0);
		}
	}
	return 0;
}
