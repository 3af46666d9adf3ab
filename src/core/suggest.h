/*
 * suggest.h
 *	  The valid ids that a mistyped one may have been.
 */
#ifndef MUID_CORE_SUGGEST_H
#define MUID_CORE_SUGGEST_H

#include "core/codec.h"

/* Every substitution and every swap of neighbours. */
#define MUID_MAX_SUGGESTIONS (MUID_TEXT_LEN * 62 + MUID_TEXT_LEN - 1)

/*
 * Fills ids[MUID_MAX_SUGGESTIONS], in order, with the valid ids one
 * substitution or one swap of neighbours away, and returns their number.
 */
extern int muid_neighbours(const char *text, size_t len, Muid *ids);

#endif /* MUID_CORE_SUGGEST_H */
