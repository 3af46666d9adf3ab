/*
 * compat.h
 *	  Every difference between the supported PostgreSQL versions.
 */
#ifndef MUID_PG_COMPAT_H
#define MUID_PG_COMPAT_H

#include "catalog/pg_class_d.h"
#include "miscadmin.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/acl.h"
#include "utils/guc_tables.h"

#if PG_VERSION_NUM < 150001
#error "muid requires PostgreSQL 15.1 or later"
#endif

#if PG_VERSION_NUM >= 160000

#include "varatt.h"

static inline bool
muid_owns_relation(Oid relid)
{
	return object_ownercheck(RelationRelationId, relid, GetUserId());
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

extern void _PG_init(void);

static inline bool
muid_owns_relation(Oid relid)
{
	return pg_class_ownercheck(relid, GetUserId());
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

#endif /* MUID_PG_COMPAT_H */
