/*
 * syntax.h
 *	  Alphabets.  <ctype.h> is avoided, since its answers depend on the locale.
 */
#ifndef MUID_CORE_SYNTAX_H
#define MUID_CORE_SYNTAX_H

#include <stdbool.h>
#include <string.h>

/* What text of a fixed length looks like. */
typedef struct MuidSyntax
{
	const char *name;
	size_t len;
	const char *alphabet;
	const char *alphabet_name;
	bool any_case; /* if so, the alphabet is given in lower case */
	size_t offset; /* characters before this text, for positions in messages */
} MuidSyntax;

/* The value of a character, or -1. */
static inline int
muid_syntax_digit(const MuidSyntax *syntax, char c)
{
	const char *found;

	if (syntax->any_case && c >= 'A' && c <= 'Z')
		c = (char) (c - 'A' + 'a');
	found = c != '\0' ? strchr(syntax->alphabet, c) : NULL;
	return found ? (int) (found - syntax->alphabet) : -1;
}

static inline bool
muid_is_blank(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

#endif /* MUID_CORE_SYNTAX_H */
