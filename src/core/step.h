/*
 * step.h
 *	  The generator's rule for the next id.  Locking is the caller's job.
 */
#ifndef MUID_CORE_STEP_H
#define MUID_CORE_STEP_H

#include <time.h>

#include "core/id.h"

/* In place of a node id, selects the random profile. */
#define MUID_NO_NODE (-1)

/* Saturates, so that a clock out of range cannot wrap into it. */
static inline uint64_t
muid_clock_value(int64_t seconds, long nanoseconds)
{
	if (seconds < 0)
		return 0;
	if ((uint64_t) seconds > MUID_LAST_TIMESTAMP / MUID_NS_PER_SEC)
		return MUID_LAST_TIMESTAMP + 1;
	return (uint64_t) seconds * MUID_NS_PER_SEC + (uint64_t) nanoseconds;
}

static inline uint64_t
muid_clock(void)
{
	struct timespec now;

	(void) clock_gettime(CLOCK_REALTIME, &now);
	return muid_clock_value(now.tv_sec, now.tv_nsec);
}

/*
 * Moves *latest on to the next id, given a clock reading and a random draw.
 * Returns false, and changes nothing, if that id would be past the bound.
 */
static inline bool
muid_step(MuidFields *latest, uint64_t now, uint16_t draw, int node)
{
	MuidFields next = {now, node == MUID_NO_NODE ? draw : (uint16_t) node};

	if (now <= latest->timestamp)
	{
		next.timestamp = latest->timestamp;
		if (node == MUID_NO_NODE && latest->discriminator < UINT16_MAX)
			next.discriminator = (uint16_t) (latest->discriminator + 1);
		else
			next.timestamp++;
	}
	if (!muid_in_range(next))
		return false;
	*latest = next;
	return true;
}

#endif /* MUID_CORE_STEP_H */
