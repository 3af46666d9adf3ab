/*
 * number.h
 *	  Plain decimal numbers, for node ids and counts.
 */
#ifndef MUID_CORE_NUMBER_H
#define MUID_CORE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Accepts decimal digits and nothing else.  The usual parsers also take a
 * sign, octal or a fraction, by which "010" and "7.6" would both be node 8.
 */
static inline bool
muid_parse_number(const char *text, uint64_t max, uint64_t *number)
{
	*number = 0;
	do
	{
		uint64_t digit = (uint64_t) (*text - '0');

		if (digit > 9 || digit > max || *number > (max - digit) / 10)
			return false;
		*number = *number * 10 + digit;
	} while (*++text != '\0');
	return true;
}

#endif /* MUID_CORE_NUMBER_H */
