/*
 * subtransaction.h
 *	  Running an action so that its error does not end the transaction.
 */
#ifndef MUID_PG_SUBTRANSACTION_H
#define MUID_PG_SUBTRANSACTION_H

typedef void (*MuidAction)(void *argument);

/* What becomes of the changes and locks of an action that succeeds. */
typedef enum MuidOutcome
{
	MUID_KEEP,
	MUID_ROLL_BACK
} MuidOutcome;

extern ErrorData *muid_try(MuidAction action, void *argument,
						   MuidOutcome outcome);

#endif /* MUID_PG_SUBTRANSACTION_H */
