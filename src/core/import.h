/*
 * import.h
 *	  The mappings from other kinds of id, and the one to uuid.
 *
 * Users store the results, so none of these may ever change.
 */
#ifndef MUID_CORE_IMPORT_H
#define MUID_CORE_IMPORT_H

#include "core/explain.h"
#include "core/id.h"

#define MUID_UUID_LEN 16

typedef enum MuidImportResult
{
	MUID_IMPORT_OK,
	MUID_IMPORT_MALFORMED,
	MUID_IMPORT_OUT_OF_RANGE /* well formed, but no id has its time */
} MuidImportResult;

/* All imports fill *why when they return MUID_IMPORT_MALFORMED. */
typedef MuidImportResult MuidTextImport(const char *text, size_t len,
										MuidCharLen charlen, Muid *id,
										MuidMessage *why);

extern MuidTextImport muid_import_ulid;
extern MuidTextImport muid_import_xid;
extern MuidTextImport muid_import_kid;
extern MuidTextImport muid_import_smolid;
extern MuidTextImport muid_import_typeid;
extern MuidTextImport muid_import_objectid;
extern MuidTextImport muid_import_ksuid;

extern MuidImportResult muid_import_ulid_bytes(const uint8_t *uuid, Muid *id);
extern MuidImportResult muid_import_snowflake(int64_t number, int64_t epoch_ms,
											  Muid *id, MuidMessage *why);
extern MuidImportResult muid_import_smolid_bits(uint64_t bits, Muid *id,
												MuidMessage *why);

/* With "exact", refuses a uuid that muid_export_uuid would not give back. */
extern MuidImportResult muid_import_uuid(const uint8_t *uuid, bool exact,
										 Muid *id, MuidMessage *why);
extern void muid_export_uuid(const Muid *id, uint8_t *uuid);

#endif /* MUID_CORE_IMPORT_H */
