/*
 * crc.h
 *	  CRC-16/CCITT-FALSE of the first ten bytes of an id.
 */
#ifndef MUID_CORE_CRC_H
#define MUID_CORE_CRC_H

#include <stdint.h>

/* [n][b] is the CRC, from zero, of the byte b followed by n zero bytes. */
extern const uint16_t muid_crc_table[10][256];

/*
 * A CRC is linear, so with one table for each position the ten lookups do not
 * wait for one another, as they would with the usual single table.
 */
static inline uint16_t
muid_crc(uint64_t timestamp, uint16_t discriminator)
{
	/* Starting from 0xFFFF is the same as inverting the first two bytes. */
	uint32_t high = (uint32_t) (timestamp >> 32) ^ 0xFFFF0000;
	uint32_t low = (uint32_t) timestamp;

	return muid_crc_table[9][high >> 24] ^
		   muid_crc_table[8][(high >> 16) & 0xFF] ^
		   muid_crc_table[7][(high >> 8) & 0xFF] ^
		   muid_crc_table[6][high & 0xFF] ^ muid_crc_table[5][low >> 24] ^
		   muid_crc_table[4][(low >> 16) & 0xFF] ^
		   muid_crc_table[3][(low >> 8) & 0xFF] ^ muid_crc_table[2][low & 0xFF] ^
		   muid_crc_table[1][discriminator >> 8] ^
		   muid_crc_table[0][discriminator & 0xFF];
}

#endif /* MUID_CORE_CRC_H */
