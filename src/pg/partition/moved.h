/*
 * moved.h
 *	  Remembering that rows have left a default partition.
 */
#ifndef MUID_PG_PARTITION_MOVED_H
#define MUID_PG_PARTITION_MOVED_H

typedef enum MoveVisibility
{
	MOVE_SEEN_BY_ALL, /* or there was none */
	MOVE_SEEN_HERE, /* but a later transaction could import an older snapshot */
	MOVE_MAY_BE_UNSEEN /* by a snapshot of this transaction */
} MoveVisibility;

extern void muid_note_move(Oid default_partition);
extern MoveVisibility muid_last_move_visibility(Oid default_partition);

#endif /* MUID_PG_PARTITION_MOVED_H */
