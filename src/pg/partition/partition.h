/*
 * partition.h
 *	  The time ranges of a table that is partitioned on a muid.
 */
#ifndef MUID_PG_PARTITION_PARTITION_H
#define MUID_PG_PARTITION_PARTITION_H

#include "nodes/pg_list.h"
#include "utils/tuplestore.h"

#include "pg/muid.h"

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

/* list.c */
extern Parent muid_read_parent(Oid relid, Oid function);

/* create.c */
extern void muid_check_owner(Oid relid);
extern Bound muid_bound_at(TimestampTz time);
extern List *muid_append_range(List *ranges, Bound since, Bound until);
extern void muid_run_command(const char *command);
extern char *muid_qualified_name(Oid relid);
extern Oid muid_create_partition(const Parent *parent, const Range *range,
								 const Interval *step);

/* calendar.c; all in the session's time zone */
extern void muid_check_step(Interval *step);
extern TimestampTz muid_step_start(const Interval *step, TimestampTz time);
extern TimestampTz muid_step_end(const Interval *step, TimestampTz time);

/* move.c */
extern Tuplestorestate *muid_take_rows(const Parent *parent, List *ranges);
extern void muid_put_rows(const Parent *parent, List *ranges,
						  Tuplestorestate *rows);

#endif /* MUID_PG_PARTITION_PARTITION_H */
