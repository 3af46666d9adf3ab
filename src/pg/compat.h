/*
 * compat.h
 *	  The differences between the supported PostgreSQL versions.
 *
 * One more, which is too long for a header, is in dynamic.c.
 */
#ifndef MUID_PG_COMPAT_H
#define MUID_PG_COMPAT_H

#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_class_d.h"
#include "catalog/pg_proc_d.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/restrictinfo.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/acl.h"
#include "utils/guc_tables.h"

#if PG_VERSION_NUM < 150001
#error "muid requires PostgreSQL 15.1 or later"
#endif

#if PG_VERSION_NUM < 180000
#define pg_noreturn pg_attribute_noreturn()
#endif

#if PG_VERSION_NUM >= 160000

#include "varatt.h"

static inline bool
muid_owns_relation(Oid relid)
{
	return object_ownercheck(RelationRelationId, relid, GetUserId());
}

static inline bool
muid_may_execute(Oid function, Oid role)
{
	return object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE) ==
		   ACLCHECK_OK;
}

static inline struct config_generic *
muid_find_setting(const char *name)
{
	return find_option(name, false, true, ERROR);
}

#else

/* There are no soft errors. */
#define errsave(context, ...)                                                 \
	do                                                                        \
	{                                                                         \
		(void) (context);                                                     \
		ereport(ERROR, __VA_ARGS__);                                          \
	} while (0)

/* A walker is declared as "bool (*)()", which in C23 takes no arguments. */
#define expression_tree_walker(node, walker, context)                         \
	expression_tree_walker(node, (bool (*)())(pg_funcptr_t) (walker), context)
#define query_tree_walker(query, walker, context, flags)                      \
	query_tree_walker(query, (bool (*)())(pg_funcptr_t) (walker), context,    \
					  flags)

extern void _PG_init(void);

static inline bool
muid_owns_relation(Oid relid)
{
	return pg_class_ownercheck(relid, GetUserId());
}

static inline bool
muid_may_execute(Oid function, Oid role)
{
	return pg_proc_aclcheck(function, role, ACL_EXECUTE) == ACLCHECK_OK;
}

static inline struct config_generic *
muid_find_setting(const char *name)
{
	struct config_generic **settings = get_guc_variables();

	for (int i = 0; i < GetNumConfigOptions(); i++)
	{
		if (pg_strcasecmp(settings[i]->name, name) == 0)
			return settings[i];
	}
	return NULL;
}

#endif

/* Whether a library has defined the setting, as opposed to a placeholder. */
static inline bool
muid_is_defined_setting(const char *name)
{
	const struct config_generic *setting = muid_find_setting(name);

	return setting != NULL && (setting->flags & GUC_CUSTOM_PLACEHOLDER) == 0;
}

/* Finds or creates a struct in the main shared memory segment. */
static inline void *
muid_shmem_struct(const char *name, Size size, void (*init)(void *))
{
	bool found;
	void *address;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	address = ShmemInitStruct(name, size, &found);
	if (!found)
		init(address);
	LWLockRelease(AddinShmemInitLock);
	return address;
}

/* The same for a library that was loaded too late to reserve space there. */
#if PG_VERSION_NUM >= 190000

#include "storage/dsm_registry.h"

static inline void
muid_call_init(void *address, void *init)
{
	(*(void (**)(void *)) init)(address);
}

static inline void *
muid_late_shmem_struct(const char *name, Size size, void (*init)(void *))
{
	bool found;

	return GetNamedDSMSegment(name, size, muid_call_init, &found, &init);
}

#elif PG_VERSION_NUM >= 170000

#include "storage/dsm_registry.h"

static inline void *
muid_late_shmem_struct(const char *name, Size size, void (*init)(void *))
{
	bool found;

	return GetNamedDSMSegment(name, size, init, &found);
}

#else
#define muid_late_shmem_struct muid_shmem_struct
#endif

/* From 19 on, a tranche is named once, not by each backend. */
#if PG_VERSION_NUM >= 190000
#define muid_new_tranche(name) LWLockNewTrancheId(name)
#define muid_register_tranche(id, name) ((void) 0)
#else
#define muid_new_tranche(name) LWLockNewTrancheId()
#define muid_register_tranche(id, name) LWLockRegisterTranche(id, name)
#endif

/* How a callback is told which system cache has changed. */
#if PG_VERSION_NUM >= 190000
#define MuidCacheId SysCacheIdentifier
#else
#define MuidCacheId int
#endif

/* The hook that is called once the planner has opened a table. */
#if PG_VERSION_NUM >= 190000
typedef build_simple_rel_hook_type MuidRelationHook;
#define muid_relation_hook build_simple_rel_hook
#define MUID_RELATION_HOOK_PARAMETERS                                         \
	PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *rte
#define MUID_RELATION_HOOK_ARGUMENTS root, rel, rte
#else
typedef get_relation_info_hook_type MuidRelationHook;
#define muid_relation_hook get_relation_info_hook
#define MUID_RELATION_HOOK_PARAMETERS                                         \
	PlannerInfo *root, Oid relid, bool inherited, RelOptInfo *rel
#define MUID_RELATION_HOOK_ARGUMENTS root, relid, inherited, rel
#endif

/* A clause that is evaluated at the same place in the plan as another. */
static inline RestrictInfo *
muid_restrictinfo_like(PlannerInfo *root, Expr *clause,
					   const RestrictInfo *model)
{
#if PG_VERSION_NUM >= 160000
	return make_restrictinfo(root, clause, model->is_pushed_down,
							 model->has_clone, model->is_clone, false,
							 model->security_level, model->required_relids,
							 model->incompatible_relids, model->outer_relids);
#else
	return make_restrictinfo(root, clause, model->is_pushed_down,
							 model->outerjoin_delayed, false,
							 model->security_level, model->required_relids,
							 model->outer_relids, model->nullable_relids);
#endif
}

#if PG_VERSION_NUM >= 170000
#define muid_holds_lock(tag, mode) LockHeldByMe(tag, mode, false)
#else
#define muid_holds_lock(tag, mode) LockHeldByMe(tag, mode)
#endif

/* May say no where the planner does not keep track. */
static inline bool
muid_is_never_null(const RelOptInfo *rel pg_attribute_unused(),
				   const Var *column pg_attribute_unused())
{
#if PG_VERSION_NUM >= 170000
	return column->varnullingrels == NULL &&
		   bms_is_member(column->varattno, rel->notnullattnums);
#else
	return false;
#endif
}

/* The order by an expression, in the direction of another order. */
static inline PathKey *
muid_pathkey_like(PlannerInfo *root, Expr *expr, Oid less, const PathKey *model)
{
#if PG_VERSION_NUM >= 160000
	PathKey *key =
		linitial(build_expression_pathkey(root, expr, less, NULL, true));
#else
	PathKey *key =
		linitial(build_expression_pathkey(root, expr, root->nullable_baserels,
										  less, NULL, true));
#endif

#if PG_VERSION_NUM >= 180000
	return make_canonical_pathkey(root, key->pk_eclass, key->pk_opfamily,
								  model->pk_cmptype, model->pk_nulls_first);
#else
	return make_canonical_pathkey(root, key->pk_eclass, key->pk_opfamily,
								  model->pk_strategy, model->pk_nulls_first);
#endif
}

#if PG_VERSION_NUM >= 180000
#define muid_is_enforced(constraint) ((constraint)->conenforced)
#else
#define muid_is_enforced(constraint) true
#endif

/* Deletes a row, and marks it as having gone to another partition. */
static inline TM_Result
muid_delete_moving_row(Relation rel, ItemPointer tid, Snapshot snapshot)
{
	CommandId command = GetCurrentCommandId(true);
	TM_FailureData failure;

#if PG_VERSION_NUM >= 190000
	return table_tuple_delete(rel, tid, command, TABLE_DELETE_CHANGING_PARTITION,
							  snapshot, InvalidSnapshot, true, &failure);
#else
	return table_tuple_delete(rel, tid, command, snapshot, InvalidSnapshot,
							  true, &failure, true);
#endif
}

#if PG_VERSION_NUM >= 190000
#define muid_begin_scan(rel, snapshot)                                        \
	table_beginscan(rel, snapshot, 0, NULL, SO_NONE)
#else
#define muid_begin_scan(rel, snapshot) table_beginscan(rel, snapshot, 0, NULL)
#endif

#if PG_VERSION_NUM >= 190000
#define muid_begin_index_scan(table, index, snapshot, nkeys)                  \
	index_beginscan(table, index, snapshot, NULL, nkeys, 0, SO_NONE)
#elif PG_VERSION_NUM >= 180000
#define muid_begin_index_scan(table, index, snapshot, nkeys)                  \
	index_beginscan(table, index, snapshot, NULL, nkeys, 0)
#else
#define muid_begin_index_scan(table, index, snapshot, nkeys)                  \
	index_beginscan(table, index, snapshot, nkeys, 0)
#endif

#endif /* MUID_PG_COMPAT_H */
