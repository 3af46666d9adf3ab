/*
 * resets.h
 *	  The count of the generator's resets, which standbys share with their primary.
 */
#ifndef MUID_PG_GENERATOR_RESETS_H
#define MUID_PG_GENERATOR_RESETS_H

#define MUID_RESETS_ORIGIN "muid_generator_reset_"

extern int muid_count_resets(void);
extern uint64 muid_resets_generation(void);
extern void muid_lock_resets(void);
extern void muid_record_resets(int old_count, int new_count);

#endif /* MUID_PG_GENERATOR_RESETS_H */
