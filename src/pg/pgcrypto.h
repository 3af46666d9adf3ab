/*
 * pgcrypto.h
 *	  AES on one block, by the extension pgcrypto.
 */
#ifndef MUID_PG_PGCRYPTO_H
#define MUID_PG_PGCRYPTO_H

#include "core/public.h"

/* The caller must check the key's length, since pgcrypto pads a short key. */
extern MuidBlock muid_encrypt(const MuidBlock *block, const bytea *key);
extern MuidBlock muid_decrypt(const MuidBlock *block, const bytea *key);

#endif /* MUID_PG_PGCRYPTO_H */
