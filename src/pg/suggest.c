/*
 * suggest.c
 *	  The ids that a mistyped one may have been.
 */
#include "postgres.h"

#include "utils/tuplestore.h"

#include "core/suggest.h"
#include "pg/compat.h"
#include "pg/muid.h"

PG_FUNCTION_INFO_V1(muid_suggest);

Datum
muid_suggest(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;
	text *str = PG_GETARG_TEXT_PP(0);
	Muid *ids = palloc(MUID_MAX_SUGGESTIONS * sizeof(Muid));
	int count = muid_neighbours(VARDATA_ANY(str), VARSIZE_ANY_EXHDR(str), ids);

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	for (int i = 0; i < count; i++)
	{
		Datum value = PointerGetDatum(&ids[i]);
		bool isnull = false;

		tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, &value,
							 &isnull);
	}
	return (Datum) 0;
}
