/*
 * markfile.h
 *	  The file that carries the generator's position over a restart.
 *
 * Callers hold MuidShared.mark_lock.
 */
#ifndef MUID_PG_MARKFILE_H
#define MUID_PG_MARKFILE_H

#include "pg/shared.h"

/* The stored mark, or the lowest id if there is none to be had. */
extern MuidFields muid_load_mark(MuidShared *shared);

/* Failure is an error if "durable", and is only logged otherwise. */
extern void muid_store_mark(MuidShared *shared, MuidFields mark, bool durable);

#endif /* MUID_PG_MARKFILE_H */
