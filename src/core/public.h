/*
 * public.h
 *	  The text of prefixed and sealed ids, without the cipher.
 *
 * Customers keep these forms, so none of this may ever change.
 */
#ifndef MUID_CORE_PUBLIC_H
#define MUID_CORE_PUBLIC_H

#include "core/codec.h"

#define MUID_MAX_PREFIX_LEN 63
#define MUID_SEALED_LEN 22 /* characters after the prefix and "_" */
#define MUID_MAX_PUBLIC_LEN (MUID_MAX_PREFIX_LEN + 1 + MUID_SEALED_LEN)

#define MUID_KEY_LEN 32
#define MUID_BLOCK_LEN 16
#define MUID_TAG_LEN (MUID_BLOCK_LEN - MUID_LEN)

/* What the cipher works on.  In the clear, an id and its prefix's tag. */
typedef struct MuidBlock
{
	uint8_t bytes[MUID_BLOCK_LEN];
} MuidBlock;

typedef struct MuidPrefix
{
	const char *text;
	size_t len;
} MuidPrefix;

typedef enum MuidPublicFault
{
	MUID_PUBLIC_OK,
	MUID_PUBLIC_BAD_PREFIX,
	MUID_PUBLIC_BAD_FORM
} MuidPublicFault;

extern bool muid_prefix_is_valid(MuidPrefix prefix);

/*
 * The first tells whether a text is the prefix, "_" and so many digits, and the
 * second whether it is that for any prefix.  Neither reads more than
 * MUID_MAX_PUBLIC_LEN + 1 bytes.
 */
extern MuidPublicFault muid_check_public(const char *text, size_t len,
										 MuidPrefix prefix, size_t digits);
extern bool muid_looks_public(const char *text, size_t len, size_t digits);

/* Writes MUID_SEALED_LEN digits and no terminator. */
extern void muid_encode_block(const MuidBlock *block, char *text);

/* Reads digits that have been checked.  Returns false if they overflow. */
extern bool muid_decode_block(const char *text, MuidBlock *block);

#endif /* MUID_CORE_PUBLIC_H */
