/*
 * step.c
 *	  The generator's step under clocks that misbehave.
 */
#include "core/step.h"
#include "test.h"

#define LAST MUID_LAST_TIMESTAMP

typedef struct StepCase
{
	const char *name;
	MuidFields before;
	uint64_t now;
	uint16_t draw;
	int node;
	MuidFields after; /* equal to "before" where the step must fail */
} StepCase;

static const StepCase cases[] = {
	{"an advancing clock gives a fresh draw", {100, 7}, 101, 3, -1, {101, 3}},
	{"a stalled clock counts", {100, 7}, 100, 3, -1, {100, 8}},
	{"a reversed clock counts", {100, 7}, 5, 3, -1, {100, 8}},
	{"a full count carries and draws", {100, 65535}, 5, 3, -1, {101, 3}},
	{"a node id replaces the draw", {100, 7}, 200, 3, 7, {200, 7}},
	{"a node's stalled clock adds 1 ns", {100, 7}, 100, 3, 7, {101, 7}},
	{"node 0 is a node", {100, 9}, 5, 3, 0, {101, 0}},
	{"the last id is reached", {LAST, 0xDDFF}, 5, 3, -1, {LAST, 0xDE00}},
	{"nothing follows the last id", {LAST, 0xDE00}, 5, 3, -1, {LAST, 0xDE00}},
	{"nor does it for a node", {LAST, 7}, 5, 3, 7, {LAST, 7}},
	{"a node past the bound fails", {100, 7}, LAST, 3, 0xDE01, {100, 7}},
	{"a clock past the bound fails", {100, 7}, LAST + 1, 3, -1, {100, 7}},
};

static bool
same(MuidFields a, MuidFields b)
{
	return a.timestamp == b.timestamp && a.discriminator == b.discriminator;
}

/* The clock stalls for long stretches, and jumps both ways. */
static bool
increases_under_erratic_clock(int node)
{
	MuidFields latest = {0, 0};
	uint64_t now = UINT64_C(1) << 63;
	Muid previous = naive_pack(latest);

	for (int round = 0; round < ROUNDS; round++)
	{
		Muid id;

		if (round / 70000 != 1 && draw() % 4 == 0)
			now += draw() % 2001 - 1000;
		if (!muid_step(&latest, now, (uint16_t) draw(), node) ||
			latest.timestamp < now ||
			(node != MUID_NO_NODE && latest.discriminator != node))
			return false;
		id = naive_pack(latest);
		if (memcmp(&id, &previous, 12) <= 0)
			return false;
		previous = id;
	}
	return true;
}

void
test_step(void)
{
	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++)
	{
		const StepCase *c = &cases[i];
		MuidFields latest = c->before;
		bool stepped = muid_step(&latest, c->now, c->draw, c->node);

		check(same(latest, c->after) && stepped != same(c->before, c->after),
			  c->name);
	}
	check(increases_under_erratic_clock(MUID_NO_NODE),
		  "random ids increase under an erratic clock");
	check(increases_under_erratic_clock(65535),
		  "a node's ids increase under an erratic clock");
	check(muid_clock_value(-1, 999999999) == 0,
		  "a clock before 1970 counts as 0");
	check(muid_clock_value(INT64_C(18446744074), 0) > LAST,
		  "a clock past 2^64 ns does not wrap");
	check(muid_clock_value(INT64_C(11099595973), 925556393) == LAST,
		  "a clock past 2262 is read whole");
}
