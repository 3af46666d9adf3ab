/*
 * worker.h
 *	  The background workers of the automatic catch-up.
 */
#ifndef MUID_PG_GENERATOR_WORKER_H
#define MUID_PG_GENERATOR_WORKER_H

extern void muid_register_launcher(void);

#endif /* MUID_PG_GENERATOR_WORKER_H */
