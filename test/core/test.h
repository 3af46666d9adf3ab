/*
 * test.h
 *	  Seeded property tests of src/core, reported as TAP.
 */
#ifndef MUID_TEST_CORE_H
#define MUID_TEST_CORE_H

#include "core/codec.h"

#define ROUNDS 200000

extern void check(bool passed, const char *name);
extern uint64_t draw(void);

/* In range, with every magnitude of timestamp about equally likely. */
extern MuidFields draw_fields(void);

/* naive.c: the specification, a bit or a digit at a time */
extern uint16_t naive_crc(const uint8_t *bytes, size_t len);
extern Muid naive_pack(MuidFields fields);
extern void naive_to_digits(const uint8_t *bytes, int len, char *text,
							int width);
extern bool naive_from_digits(const char *text, int width, uint8_t *bytes,
							  int len);
extern void naive_encode(const Muid *id, char *text);
extern bool naive_decode(const char *text, Muid *id);
extern bool naive_valid(const Muid *id);

extern void test_codec(void);
extern void test_step(void);
extern void test_imports(void);
extern void test_public(void);

#endif /* MUID_TEST_CORE_H */
