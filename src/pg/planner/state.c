/*
 * state.c
 *	  What we remember while one statement is being planned.
 *
 * This rewrites nothing.  Before 19 the planner has no room for an extension's
 * state, and planning one statement can evaluate a function that plans another.
 * So we keep a list of states, each of which goes with its planner's memory.
 */
#include "postgres.h"

#include "pg/planner/planner.h"

static dlist_head states = DLIST_STATIC_INIT(states);

static void
forget_state(void *state)
{
	dlist_delete(&((PlanningState *) state)->link);
}

PlanningState *
muid_planning_state(const PlannerInfo *root)
{
	PlanningState *state;
	dlist_iter iter;

	dlist_foreach(iter, &states)
	{
		state = dlist_container(PlanningState, link, iter.cur);
		if (state->statement == root->glob)
			return state;
	}

	state = MemoryContextAllocZero(root->planner_cxt, sizeof(PlanningState));
	state->statement = root->glob;
	state->on_reset.func = forget_state;
	state->on_reset.arg = state;
	MemoryContextRegisterResetCallback(root->planner_cxt, &state->on_reset);
	dlist_push_head(&states, &state->link);
	return state;
}
