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
	bool has_rows;		  /* in the default partition, before it got its own */
	const char *obstacle; /* why those have to stay there, or NULL */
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
} Parent;

typedef struct Schedule
{
	Interval step;
	TimestampTz now;
	TimestampTz horizon; /* to be covered */
	TimestampTz cutoff;	 /* what ends by then is dropped */
} Schedule;

/* A row of the result of muid_maintain_partitions(). */
typedef struct Change
{
	const char *partition;
	const char *action;
} Change;

/* One call of that function. */
typedef struct Upkeep
{
	Oid relid;
	Oid function;
	Schedule schedule;
	List *changes;
} Upkeep;

/* What such a call does to existing partitions. */
typedef struct Task
{
	const char *verb;	/* for messages */
	const char *action; /* for the result */

	/* Asked under the locks, since anything may have changed while we waited. */
	bool (*is_needed)(const Upkeep *upkeep, Oid partition);
	void (*perform)(Oid parent, Oid partition);
} Task;

/* Why a call leaves work to the next. */
typedef enum RestReason
{
	REST_FOR_WAITERS,
	REST_FOR_LOCK_TABLE
} RestReason;

/* list.c */
extern Parent muid_read_parent(Oid relid, Oid function);
extern Range *muid_read_range(Oid relid, Oid partition);
extern List *muid_descendants(Oid relid);

/* command.c */
extern void muid_run_command(const char *command);
extern char *muid_qualified_name(Oid relid);
extern char *muid_visible_name(Oid relid);

/* create.c */
extern void muid_check_owner(Oid relid);
extern Bound muid_bound_at(TimestampTz time);
extern List *muid_append_range(List *ranges, Bound since, Bound until);
extern char *muid_describe_range(const Range *range);
extern Parent muid_read_parent_for_creating(Oid relid, Oid function);
extern Oid muid_create_partition(const Parent *parent, const Range *range,
								 const Interval *step);

/* inherit.c */
extern void muid_inherit_owner(const Parent *parent, Relation parent_rel,
							   Oid partition);
extern void muid_inherit_row_security(const Parent *parent,
									  Relation parent_rel, Oid partition);
extern void muid_inherit_replica_identity(Relation parent_rel, Oid partition);

/* storage.c */
extern void muid_inherit_storage(const Parent *parent, const Range *range,
								 Oid partition);

/* due.c */
extern bool muid_create_due(Upkeep *upkeep, const Parent *parent);

/* drop.c */
extern bool muid_drop_expired(Upkeep *upkeep, const Parent *parent);

/* secure.c */
extern void muid_secure_partitions(Upkeep *upkeep, const Parent *parent);

/* upkeep.c */
extern void muid_report(Upkeep *upkeep, const char *partition,
						const char *action);
extern void muid_warn_of_rest(const Upkeep *upkeep, const char *verb,
							  int count, RestReason reason);
extern bool muid_make_change(const Upkeep *upkeep, List *locks, const char *verb,
							 MuidAction action, void *argument);
extern bool muid_work_through(Upkeep *upkeep, const Parent *parent,
							  const Task *task, List *partitions);

/* lock.c */
extern LOCKMODE muid_lock_mode_for_creating(const Parent *parent);
extern List *muid_locks_for_creating(const Parent *parent);
extern List *muid_locks_for_dropping(const Parent *parent, List *partitions);
extern ErrorData *muid_run_with_locks(List *locks, bool hurried,
									  MuidAction action, void *argument);
extern bool muid_is_blocking_writers(void);
extern bool muid_must_yield(void);
extern int muid_room_in_lock_table(int handled);
extern void muid_wait_briefly(void);
extern bool muid_is_lock_failure(const ErrorData *error);

/* schedule.c */
extern Schedule muid_read_schedule(FunctionCallInfo fcinfo);
extern List *muid_due_ranges(const Parent *parent, const Schedule *schedule);
extern List *muid_past_gaps(const Parent *parent, const Schedule *schedule);
extern Range *muid_step_in_gap(const Range *gap, const Schedule *schedule,
							   const Muid *id);
extern bool muid_has_expired(const Range *range, const Schedule *schedule);

/* calendar.c; all in the session's time zone */
extern void muid_check_step(Interval *step);
extern TimestampTz muid_step_start(const Interval *step, TimestampTz time);
extern TimestampTz muid_step_end(const Interval *step, TimestampTz time);

/* default.c */
extern bool muid_find_default_row(const Parent *parent, const Range *range,
								  Muid *id);
extern void muid_mark_default_rows(const Parent *parent, List *ranges);

/* move.c */
extern const char *muid_obstacle_to_moving(const Parent *parent);
extern Tuplestorestate *muid_take_rows(const Parent *parent, const Range *range);
extern void muid_put_rows(const Parent *parent, Oid partition,
						  Tuplestorestate *rows);

#endif /* MUID_PG_PARTITION_PARTITION_H */
