/*
 * crc.c
 *	  The CRC tables, derived from the polynomial by the compiler.
 */
#include "core/crc.h"

#define POLYNOMIAL 0x1021
#define SHIFT(crc) ((((crc) << 1) & 0xFFFF) ^ (((crc) >> 15) * POLYNOMIAL))

/* BIT_n_i is the CRC of bit i alone, followed by n zero bytes. */
#define BITS(n, previous)                                                     \
	BIT_##n##_0 = SHIFT(previous), BIT_##n##_1 = SHIFT(BIT_##n##_0),          \
	BIT_##n##_2 = SHIFT(BIT_##n##_1), BIT_##n##_3 = SHIFT(BIT_##n##_2),       \
	BIT_##n##_4 = SHIFT(BIT_##n##_3), BIT_##n##_5 = SHIFT(BIT_##n##_4),       \
	BIT_##n##_6 = SHIFT(BIT_##n##_5), BIT_##n##_7 = SHIFT(BIT_##n##_6)

enum
{
	BITS(0, 0x8000),
	BITS(1, BIT_0_7),
	BITS(2, BIT_1_7),
	BITS(3, BIT_2_7),
	BITS(4, BIT_3_7),
	BITS(5, BIT_4_7),
	BITS(6, BIT_5_7),
	BITS(7, BIT_6_7),
	BITS(8, BIT_7_7),
	BITS(9, BIT_8_7)
};

/* Each level doubles a table: its entries without one bit, then with it. */
#define TABLE_2(n, crc) (crc), (crc) ^ BIT_##n##_0
#define TABLE_4(n, crc) TABLE_2(n, crc), TABLE_2(n, (crc) ^ BIT_##n##_1)
#define TABLE_8(n, crc) TABLE_4(n, crc), TABLE_4(n, (crc) ^ BIT_##n##_2)
#define TABLE_16(n, crc) TABLE_8(n, crc), TABLE_8(n, (crc) ^ BIT_##n##_3)
#define TABLE_32(n, crc) TABLE_16(n, crc), TABLE_16(n, (crc) ^ BIT_##n##_4)
#define TABLE_64(n, crc) TABLE_32(n, crc), TABLE_32(n, (crc) ^ BIT_##n##_5)
#define TABLE_128(n, crc) TABLE_64(n, crc), TABLE_64(n, (crc) ^ BIT_##n##_6)
#define TABLE(n) TABLE_128(n, 0), TABLE_128(n, BIT_##n##_7)

const uint16_t muid_crc_table[10][256] = {{TABLE(0)}, {TABLE(1)}, {TABLE(2)},
										  {TABLE(3)}, {TABLE(4)}, {TABLE(5)},
										  {TABLE(6)}, {TABLE(7)}, {TABLE(8)},
										  {TABLE(9)}};
