/*
 * partition.h
 *	  The time ranges of a table that is partitioned on a muid.
 */
#ifndef MUID_PG_PARTITION_PARTITION_H
#define MUID_PG_PARTITION_PARTITION_H

#include "nodes/pg_list.h"
#include "storage/lockdefs.h"
#include "utils/relcache.h"
#include "utils/tuplestore.h"

#include "pg/muid.h"
#include "pg/subtransaction.h"

/* MINVALUE and MAXVALUE have infinite times, and ids outside the valid ones. */
typedef struct Bound
{
	Muid id;
	TimestampTz time;
} Bound;

typedef struct Range
{
	Bound since;
	Bound until;
	Oid partition;
	char *name;
	bool has_moved_rows;
} Range;

typedef struct Parent
{
	Oid relid;
	char *name;
	Oid namespace;
	char *qualified_name;
	List *ranges; /* of the existing partitions, in order */
	Oid default_partition;
	AttrNumber key;
	Oid muid_namespace;
} Parent;

typedef struct Schedule
{
	Interval step;
	TimestampTz now;
	TimestampTz horizon; /* to be covered */
	TimestampTz cutoff;	 /* what ends by then is dropped */
} Schedule;

/* list.c */
extern Parent muid_read_parent(Oid relid, Oid function);

/* command.c */
extern void muid_run_command(const char *command);
extern char *muid_qualified_name(Oid relid);

/* create.c */
extern void muid_check_owner(Oid relid);
extern Bound muid_bound_at(TimestampTz time);
extern List *muid_append_range(List *ranges, Bound since, Bound until);
extern Parent muid_read_parent_for_creating(Oid relid, Oid function);
extern Oid muid_create_partition(const Parent *parent, const Range *range,
								 const Interval *step);

/* inherit.c */
extern void muid_inherit_owner(const Parent *parent, Relation parent_rel,
							   Oid partition);
extern void muid_inherit_row_security(const Parent *parent,
									  Relation parent_rel, Oid partition);
extern void muid_inherit_replica_identity(Relation parent_rel, Oid partition);

/* drop.c */
extern void muid_drop_partition(const Parent *parent, Oid partition);

/* lock.c */
extern LOCKMODE muid_lock_mode_for_creating(const Parent *parent);
extern List *muid_locks_for_creating(const Parent *parent);
extern List *muid_locks_for_dropping(const Parent *parent, List *ranges);
extern ErrorData *muid_run_with_locks(List *locks, bool hurried,
									  MuidAction action, void *argument);
extern bool muid_is_blocking_writers(void);
extern bool muid_is_lock_failure(const ErrorData *error);

/* schedule.c */
extern Schedule muid_read_schedule(FunctionCallInfo fcinfo);
extern List *muid_due_ranges(const Parent *parent, const Schedule *schedule);
extern List *muid_expired_ranges(const Parent *parent, const Schedule *schedule);

/* calendar.c; all in the session's time zone */
extern void muid_check_step(Interval *step);
extern TimestampTz muid_step_start(const Interval *step, TimestampTz time);
extern TimestampTz muid_step_end(const Interval *step, TimestampTz time);

/* move.c */
extern Tuplestorestate *muid_take_rows(const Parent *parent, List *ranges);
extern void muid_put_rows(const Parent *parent, List *ranges,
						  Tuplestorestate *rows);

#endif /* MUID_PG_PARTITION_PARTITION_H */
