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
 *
 * Where right rows and a fast plan conflict, we give up the plan.
 */
#ifndef MUID_PG_PLANNER_PLANNER_H
#define MUID_PG_PLANNER_PLANNER_H

#include "lib/ilist.h"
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

/* The query's order up to a time, and the order by id that gives it. */
typedef struct Order
{
	List *by_time;
	List *by_id;
} Order;

/* What we remember while one statement is being planned. */
typedef struct PlanningState
{
	List *timed_tables;				  /* for pruning.c */
	struct estimates_hash *estimates; /* for estimate.c */

	const PlannerGlobal *statement;
	dlist_node link;
	MemoryContextCallback on_reset;
} PlanningState;

/* hooks.c */
extern void muid_install_planner(void);

/* state.c */
extern PlanningState *muid_planning_state(const PlannerInfo *root);

/* function.c */
extern void muid_watch_functions(void);
extern bool muid_is_time_function(Oid function, Oid argument_type);
extern bool muid_may_call(PlannerInfo *root, Oid function);

/* match.c */
extern bool muid_match_time(Node *node, const RelOptInfo *rel, TimeCall *call);
extern bool muid_find_time(Node *node, const RelOptInfo *rel, TimeCall *call);
extern bool muid_uses_time(Node *node, const RelOptInfo *rel);
extern Oid muid_btree_family(Oid type);
extern Oid muid_id_operator(const TimeCall *call, int strategy);
extern int muid_time_strategy(Oid opno);

/* condition.c */
extern List *muid_derive(PlannerInfo *root, const RelOptInfo *rel,
						 Expr *clause, Derivation how);

/* original.c */
extern bool muid_indexes_use_time(const RelOptInfo *rel);
extern bool muid_table_needs_time(const RelOptInfo *rel,
								  const RangeTblEntry *rte, Node *original);

/* query.c */
extern void muid_rewrite_conditions(PlannerInfo *root, RelOptInfo *rel,
									RangeTblEntry *rte);

/* order.c */
extern void muid_rewrite_order(PlannerInfo *root, RelOptInfo *rel,
							   const RangeTblEntry *rte);
extern void muid_prepare_order(PlannerInfo *root, RelOptInfo *child);
extern Order muid_find_order(PlannerInfo *root, RelOptInfo *rel);
extern List *muid_label_order(PlannerInfo *root, RelOptInfo *rel, List *paths,
							  const Order *order);

/* paths.c */
extern void muid_add_paths(PlannerInfo *root, RelOptInfo *rel,
						   RangeTblEntry *rte);

/* index.c */
extern List *muid_derive_restrictions(PlannerInfo *root, RelOptInfo *rel,
									  RestrictInfo *original, Derivation how);
extern void muid_set_conditions(PlannerInfo *root, RelOptInfo *rel,
								List *conditions);
extern bool muid_add_index_paths(PlannerInfo *root, RelOptInfo *rel,
								 List *derived);

/* pruning.c */
extern void muid_guard_derived_pruning(PlannerInfo *root, RelOptInfo *rel);
extern void muid_guard_moved_rows(PlannerInfo *root, RelOptInfo *rel,
								  const RangeTblEntry *rte);

#endif /* MUID_PG_PLANNER_PLANNER_H */
