/*
 * explain.h
 *	  Why input was refused, in words.
 */
#ifndef MUID_CORE_EXPLAIN_H
#define MUID_CORE_EXPLAIN_H

#include <stdio.h>

#include "core/syntax.h"

/* Of longer input, only this many bytes and the last one are ever read. */
#define MUID_EXPLAIN_LIMIT 64

#define MUID_UTF8_BOM "\xEF\xBB\xBF"

typedef enum MuidCause
{
	MUID_CAUSE_BOM,
	MUID_CAUSE_WHITESPACE,
	MUID_CAUSE_UUID,
	MUID_CAUSE_TIME,
	MUID_CAUSE_BYTEA,
	MUID_CAUSE_CHARACTER,
	MUID_CAUSE_LENGTH,
	MUID_CAUSE_CHECKSUM
} MuidCause;

/* Room for a sentence, or for an excerpt with every byte escaped. */
typedef struct MuidMessage
{
	char text[MUID_EXPLAIN_LIMIT * 4 + 8];
} MuidMessage;

#define MUID_SAY(message, ...)                                                \
	((void) snprintf((message)->text, sizeof((message)->text), __VA_ARGS__))

/*
 * Returns the bytes in the character that starts at a non-ASCII byte, or a
 * negative number if there is no valid one.  Where NULL is passed for this,
 * all non-ASCII bytes are escaped.
 */
typedef int (*MuidCharLen)(const char *text, size_t len);

/* The start of the input, validly encoded and free of control characters. */
extern void muid_excerpt(const char *text, size_t len, MuidCharLen charlen,
						 MuidMessage *excerpt);

/*
 * Each of these describes input that is known to be bad.  The first returns
 * MUID_CAUSE_CHECKSUM, and writes nothing, if the syntax is not at fault.
 */
extern MuidCause muid_explain_syntax(const MuidSyntax *syntax,
									 const char *text, size_t len,
									 MuidCharLen charlen, MuidMessage *why);
extern MuidCause muid_explain_text(const char *text, size_t len,
								   MuidCharLen charlen, MuidMessage *why);
extern void muid_explain_bytes(const void *bytes, size_t len, MuidMessage *why);

#endif /* MUID_CORE_EXPLAIN_H */
