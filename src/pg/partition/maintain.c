/*
 * maintain.c
 *	  The one call that keeps a table's partitions up with the time.
 *
 * It creates, then drops, and then secures.  Without a new partition inserts
 * will fail, whereas an old one only takes space.  So once the call has
 * created one, nothing that goes wrong later is more than a warning.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/guc.h"

#include "pg/partition/partition.h"

PG_FUNCTION_INFO_V1(muid_maintain_partitions);

/* With nothing to do, this takes no lock that holds up a reader or a writer. */
static void
maintain(Upkeep *upkeep)
{
	Parent parent = muid_read_parent(upkeep->relid, upkeep->function);

	/* The last partition is where the next call will start from, so it must stay. */
	if (!muid_create_due(upkeep, &parent))
		return;
	if (upkeep->changes != NIL)
		parent = muid_read_parent(upkeep->relid, upkeep->function);
	if (muid_drop_expired(upkeep, &parent))
		muid_secure_partitions(upkeep, &parent);
}

Datum
muid_maintain_partitions(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;
	Upkeep upkeep = {.relid = PG_GETARG_OID(0),
					 .function = fcinfo->flinfo->fn_oid};
	int nest_level;
	ListCell *cell;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2) || PG_ARGISNULL(4))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("only \"keep\" may be null")));
	muid_check_owner(upkeep.relid);

	nest_level = NewGUCNestLevel();
	set_config_option("timezone", text_to_cstring(PG_GETARG_TEXT_PP(4)),
					  PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
					  false);
	upkeep.schedule = muid_read_schedule(fcinfo);
	maintain(&upkeep);
	AtEOXact_GUC(true, nest_level);

	InitMaterializedSRF(fcinfo, 0);
	foreach(cell, upkeep.changes)
	{
		const Change *change = lfirst(cell);
		Datum values[] = {CStringGetTextDatum(change->partition),
						  CStringGetTextDatum(change->action)};
		bool nulls[] = {false, false};

		tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, values, nulls);
	}
	return (Datum) 0;
}
