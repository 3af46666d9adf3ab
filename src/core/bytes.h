/*
 * bytes.h
 *	  Big-endian loads and stores at any alignment.
 */
#ifndef MUID_CORE_BYTES_H
#define MUID_CORE_BYTES_H

#include <stdint.h>
#include <string.h>

/* Compilers reduce these two to a load and, where needed, a byte swap. */
static inline uint32_t
muid_load32(const uint8_t *p)
{
	return (uint32_t) p[0] << 24 | (uint32_t) p[1] << 16 |
		   (uint32_t) p[2] << 8 | p[3];
}

static inline uint64_t
muid_load64(const uint8_t *p)
{
	return (uint64_t) muid_load32(p) << 32 | muid_load32(p + 4);
}

/*
 * The conversion is its own inverse, so a store can reuse the load.  Stores
 * written byte by byte are not merged as reliably.
 */
static inline void
muid_store32(uint8_t *p, uint32_t value)
{
	uint32_t converted = muid_load32((const uint8_t *) &value);

	memcpy(p, &converted, sizeof(converted));
}

static inline void
muid_store64(uint8_t *p, uint64_t value)
{
	uint64_t converted = muid_load64((const uint8_t *) &value);

	memcpy(p, &converted, sizeof(converted));
}

#endif /* MUID_CORE_BYTES_H */
