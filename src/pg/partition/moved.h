/*
 * moved.h
 *	  Remembering that rows have left a default partition.
 */
#ifndef MUID_PG_PARTITION_MOVED_H
#define MUID_PG_PARTITION_MOVED_H

extern void muid_note_move(Oid default_partition);
extern bool muid_move_may_be_unseen(Oid default_partition);

#endif /* MUID_PG_PARTITION_MOVED_H */
