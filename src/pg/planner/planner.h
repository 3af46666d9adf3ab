/*
 * planner.h
 *	  Planning muid_time(id) as if it were an indexed timestamptz column.
 *
 * Ids sort by their time, so a condition on the time is a condition on the id,
 * and the order of the ids is an order of the times.  Below, the clause that
 * the user wrote is the "original", and the one on the id is "derived".
 *
 * The planner gives us two moments for each table.  query.c acts on the parse
 * tree before conditions are distributed, which is early enough for estimates
 * and partition pruning, and does the whole job for most queries.  paths.c acts
 * once the table has its paths, and adds those that the first could not give.
 */
#ifndef MUID_PG_PLANNER_PLANNER_H
#define MUID_PG_PLANNER_PLANNER_H

#include "nodes/pathnodes.h"

/* A call of muid_time() on a table's column. */
typedef struct TimeCall
{
	Oid function;
	Var *column;
	Expr *id; /* the column, as the type muid */
} TimeCall;

/* Which conditions muid_derive() is to take. */
typedef enum Derivation
{
	DERIVE_EQUIVALENT, /* only into a condition with the very same rows */
	DERIVE_FOR_INDEX   /* also joins, and into one with more rows */
} Derivation;

/* hooks.c */
extern void muid_install_planner(void);

/* condition.c */
extern bool muid_match_time(Node *node, const RelOptInfo *rel, TimeCall *call);
extern Oid muid_id_operator(const TimeCall *call, int strategy);
extern int muid_time_strategy(Oid opno);
extern List *muid_derive(PlannerInfo *root, const RelOptInfo *rel,
						 Expr *clause, Derivation how);
extern bool muid_indexes_use_time(const RelOptInfo *rel);

/* query.c */
extern void muid_rewrite_query(PlannerInfo *root, RelOptInfo *rel,
							   RangeTblEntry *rte);

/* paths.c */
extern void muid_prepare_order(PlannerInfo *root, RelOptInfo *child);
extern void muid_add_paths(PlannerInfo *root, RelOptInfo *rel,
						   RangeTblEntry *rte);

#endif /* MUID_PG_PLANNER_PLANNER_H */
