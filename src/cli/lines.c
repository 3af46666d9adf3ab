/*
 * lines.c
 *	  Reads a list of ids, one to a line, in constant memory.
 */
#include "cli/lines.h"

#include <string.h>

#define UTF16_BIG 0xFEFF
#define UTF16_LITTLE 0xFFFE

/*
 * PowerShell and Excel save text as UTF-16.  Ids are ASCII, so all that needs
 * converting is that; any other character becomes an invalid byte.
 */
static int
read_char(LineReader *reader)
{
	int first = getc_unlocked(reader->file);
	int second;
	int unit;

	if (!reader->utf16 || first == EOF)
		return first;
	second = getc_unlocked(reader->file);
	if (second == EOF)
		return 0xFF;
	unit =
		reader->utf16 == UTF16_BIG ? first << 8 | second : second << 8 | first;
	return unit < 0x80 ? unit : 0xFF;
}

/* Drops the line so far if it is a byte-order mark. */
static bool
take_bom(LineReader *reader, size_t len)
{
	if (len == 2 && reader->number == 1 && !reader->utf16)
	{
		int unit = (uint8_t) reader->text[0] << 8 | (uint8_t) reader->text[1];

		if (unit == UTF16_BIG || unit == UTF16_LITTLE)
			reader->utf16 = (uint16_t) unit;
		return reader->utf16 != 0;
	}

	/* Joined files have one on other lines than the first. */
	return len == 3 && memcmp(reader->text, MUID_UTF8_BOM, 3) == 0;
}

bool
read_line(LineReader *reader)
{
	size_t stored = 0; /* "len", and the blanks that follow */
	int c;

	reader->len = 0;
	reader->number++;
	while ((c = read_char(reader)) != EOF)
	{
		bool rest_of_crlf = c == '\n' && reader->after_cr;

		reader->after_cr = c == '\r';
		if (rest_of_crlf)
			continue;

		if (c == '\n' || c == '\r')
		{
			if (reader->len > 0)
				return true;
			reader->number++;
		}
		else if (!muid_is_blank((char) c))
		{
			if (stored == sizeof(reader->text))
				stored--;
			reader->text[stored++] = (char) c;
			if (take_bom(reader, stored))
				stored = 0;
			reader->len = stored;
		}
		else if (stored > 0 && stored < sizeof(reader->text))
			reader->text[stored++] = (char) c;
	}
	return reader->len > 0 && !ferror(reader->file);
}
