/*
 * fuzz.h
 *	  Shared by the libFuzzer targets, each of which is one file here.
 */
#ifndef MUID_TEST_FUZZ_H
#define MUID_TEST_FUZZ_H

#include <stdlib.h>

#include "../core/test.h"
#include "core/explain.h"

#define REQUIRE(condition) ((condition) ? (void) 0 : abort())

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A message is one line of printable ASCII, whatever the input was. */
static inline void
require_printable(const MuidMessage *message)
{
	for (const char *c = message->text; *c != '\0'; c++)
		REQUIRE(*c >= ' ' && *c <= '~');
}

#endif /* MUID_TEST_FUZZ_H */
