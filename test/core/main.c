/*
 * main.c
 *	  Runs the core's tests.  An argument replaces the seed.
 */
#include <stdio.h>
#include <stdlib.h>

#include "test.h"

static int checks = 0;
static int failures = 0;
static uint64_t seed = 1;

void
check(bool passed, const char *name)
{
	printf("%s %d - %s\n", passed ? "ok" : "not ok", ++checks, name);
	failures += !passed;
}

/* Two steps of a linear congruential generator, whose high bits are good. */
uint64_t
draw(void)
{
	uint64_t value = 0;

	for (int i = 0; i < 2; i++)
	{
		seed = seed * UINT64_C(6364136223846793005) + 1;
		value = value << 32 | seed >> 32;
	}
	return value;
}

MuidFields
draw_fields(void)
{
	uint64_t timestamp = draw() % MUID_LAST_TIMESTAMP;

	if (draw() % 2)
		timestamp >>= draw() % 64;
	return (MuidFields){timestamp, (uint16_t) draw()};
}

int
main(int argc, char **argv)
{
	if (argc > 1)
		seed = strtoull(argv[1], NULL, 10);
	test_codec();
	test_step();
	test_imports();
	test_public();
	printf("1..%d\n", checks);
	return failures > 0;
}
