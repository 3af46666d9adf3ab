/*
 * limit.h
 *	  An inequality on an id, as the estimator sees it.
 */
#ifndef MUID_PG_PLANNER_LIMIT_H
#define MUID_PG_PLANNER_LIMIT_H

#include "nodes/pathnodes.h"

/* A clause, turned so that the column is on its left. */
typedef struct IdLimit
{
	Node *column; /* or another expression on the table */
	Node *value;
	bool lower;

	double fraction; /* of the rows that it lets through on its own */
	double null_fraction;
	double distinct_values;
} IdLimit;

extern bool muid_read_limit(PlannerInfo *root, Oid family, Oid opno,
							List *args, int relid, IdLimit *limit);

#endif /* MUID_PG_PLANNER_LIMIT_H */
