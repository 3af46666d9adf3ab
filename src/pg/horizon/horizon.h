/*
 * horizon.h
 *	  What the horizon keeps in shared memory.  Read horizon.c first.
 */
#ifndef MUID_PG_HORIZON_HORIZON_H
#define MUID_PG_HORIZON_HORIZON_H

#include "access/transam.h"
#include "access/twophase.h"
#include "miscadmin.h"
#include "nodes/nodes.h"
#include "port/atomics.h"
#include "storage/lock.h"
#include "storage/lwlock.h"
#include "storage/proc.h"
#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "core/id.h"

/* Above every id, so it holds nothing back. */
#define MUID_NO_FLOOR ((MuidFields){UINT64_MAX, UINT16_MAX})

/* The lowest id, which holds everything back. */
#define MUID_UNKNOWN_FLOOR ((MuidFields){0, 0})

#define MUID_CHECKED_COLUMNS 1024

/* A transaction that holds the horizon back. */
typedef struct MuidHolder
{
	MuidFields floor;
	Oid database;
	int pid;
	uint64 since; /* by muid_clock() */
} MuidHolder;

/* Only its own backend writes a slot, and readers take no lock. */
typedef union MuidSlot
{
	MuidHolder holder;
	char padding[PG_CACHE_LINE_SIZE];
} MuidSlot;

/* An open transaction that will not tell us when it ends. */
typedef struct MuidWatched
{
	MuidHolder holder;
	VirtualTransactionId vxid;
	FullTransactionId xid; /* invalid if it is not known */
	uint64 ended_before;   /* as in MuidEnded */
	bool is_update;		   /* it updates the extension from before 1.3 */
} MuidWatched;

/* A transaction that has ended, which older snapshots don't see. */
typedef struct MuidEnded
{
	MuidFields floor;
	Oid database;				 /* invalid for all databases */
	FullTransactionId xid;		 /* invalid if it is not known */
	FullTransactionId xid_limit; /* then it is below this */
	uint64 ended_before; /* ended_count at some moment while it was open */
} MuidEnded;

/* A guarded column whose stored ids have been compared with the generator. */
typedef struct MuidCheckedColumn
{
	bool was_used; /* by any column, since the last start or reset */
	Oid database;
	Oid table;
	uint32 name_hash;
	MuidFields highest; /* new ids must be above this */
} MuidCheckedColumn;

/*
 * Backends with different releases of the library share this, as they do
 * MuidShared, so the layout of all these structs is fixed.
 */
typedef struct MuidHorizon
{
	uint64 last_bound; /* its timestamp; under the generator's spinlock */

	LWLock lock;				  /* for all the rest but the slots */
	pg_atomic_uint64 ended_count; /* how many have ever been added */
	int watched_count;
	MuidCheckedColumn checked[MUID_CHECKED_COLUMNS];

	/* One for each backend.  The watched and the ended follow them. */
	MuidSlot slots[FLEXIBLE_ARRAY_MEMBER];
} MuidHorizon;

static inline int
muid_most_open_transactions(void)
{
	return MaxBackends + max_prepared_xacts;
}

/* Those that are open, and room for two rounds of watching all of them anew. */
static inline int
muid_watched_capacity(void)
{
	return 3 * muid_most_open_transactions();
}

/* A snapshot that is older than about this many commits gets the lowest id. */
#define MUID_ENDED_HISTORY 16384

static inline int
muid_ended_capacity(void)
{
	return MUID_ENDED_HISTORY + muid_watched_capacity();
}

static inline MuidWatched *
muid_watched(MuidHorizon *state)
{
	return (MuidWatched *) &state->slots[MaxBackends];
}

static inline MuidEnded *
muid_ended(MuidHorizon *state)
{
	return (MuidEnded *) &muid_watched(state)[muid_watched_capacity()];
}

/*
 * The copy can be torn, but only between two transactions.  Then the earlier
 * one has moved on, and the later one's ids are above the reader's bound.
 */
static inline MuidHolder
muid_read_slot(const volatile MuidSlot *slot)
{
	return slot->holder;
}

static inline MuidFields
muid_lower(MuidFields a, MuidFields b)
{
	return muid_is_below(a, b) ? a : b;
}

static inline bool
muid_is_floor(MuidFields floor)
{
	return muid_is_below(floor, MUID_NO_FLOOR);
}

static inline VirtualTransactionId
muid_vxid_of(const PGPROC *process)
{
	VirtualTransactionId vxid;

	GET_VXID_FROM_PGPROC(vxid, *process);
	return vxid;
}

/* state.c */
extern MuidHorizon *muid_horizon_state(void);
extern void muid_refuse_on_standby(void);

/* floor.c */
extern MuidFields *muid_floor;
extern void muid_begin_holding(void);
extern MuidFields muid_own_floor(void);

/* watched.c */
extern void muid_watch(MuidHorizon *state, const MuidWatched *transaction);
extern void muid_watch_prepared(MuidHorizon *state, Oid database);
extern void muid_finish_update(MuidHorizon *state, VirtualTransactionId vxid);
extern void muid_sweep_watched(MuidHorizon *state);
extern MuidFields muid_watched_floor(MuidHorizon *state,
									 VirtualTransactionId vxid);

/* ended.c; callers hold the lock */
extern void muid_add_ended(MuidHorizon *state, MuidEnded transaction);
extern MuidFields muid_lowest_missed_floor(MuidHorizon *state,
										   Snapshot snapshot);

/* foreign.c */
extern bool muid_is_horizon_call(const Node *node);
extern void muid_install_foreign_poll_hook(void);

/* plans.c */
extern bool muid_plan_may_lack_partitions(void);

/* stored.c */
extern Oid muid_partition_root(Relation table);
extern MuidFields muid_highest_earlier_id(Relation table, const char *column,
										  Oid type);
extern void muid_forget_checked_columns(void);

#endif /* MUID_PG_HORIZON_HORIZON_H */
