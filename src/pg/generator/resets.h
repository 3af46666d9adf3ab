/*
 * resets.h
 *	  The count of the generator's resets, which standbys share with their primary.
 */
#ifndef MUID_PG_GENERATOR_RESETS_H
#define MUID_PG_GENERATOR_RESETS_H

extern int muid_count_resets(void);
extern void muid_lock_resets(void);
extern void muid_record_resets(int count);

#endif /* MUID_PG_GENERATOR_RESETS_H */
