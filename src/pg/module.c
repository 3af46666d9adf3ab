/*
 * module.c
 *	  Loading of the library.
 */
#include "postgres.h"

#include "pg/muid.h"
#include "pg/node.h"
#include "pg/shared.h"

PG_MODULE_MAGIC;

/*
 * Loaded on demand, the library does nothing here, so that reading ids can
 * never fail for a reason that concerns the generator alone.
 */
void
_PG_init(void)
{
	if (!process_shared_preload_libraries_in_progress)
		return;
	muid_define_node_setting();
	muid_reserve_shared();
}
