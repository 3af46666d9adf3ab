/*
 * partition.h
 *	  The time ranges of a table that is partitioned on a muid.
 */
#ifndef MUID_PG_PARTITION_PARTITION_H
#define MUID_PG_PARTITION_PARTITION_H

#include "nodes/pg_list.h"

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
} Range;

typedef struct Parent
{
	Oid relid;
	char *name;
	Oid namespace;
	char *qualified_name;
	List *ranges; /* of the existing partitions, in order */
	Oid default_partition;
} Parent;

/* list.c */
extern Parent muid_read_parent(Oid relid, Oid function);

#endif /* MUID_PG_PARTITION_PARTITION_H */
