/*
 * explain.c
 *	  Why input was refused, in words.
 *
 * The decoders only say yes or no.  The cause is worked out here, afterwards,
 * so that valid input and callers who want no message do not pay for it.
 */
#include "core/explain.h"

#include "core/codec.h"

static const MuidSyntax muid_syntax = {"a muid",	  MUID_TEXT_LEN,
									   MUID_ALPHABET, "0-9, A-Z and a-z",
									   false,		  0};

static bool
is_among(char c, const char *set)
{
	return c != '\0' && strchr(set, c) != NULL;
}

/* The bytes in the first character, or 0 if its first byte needs an escape. */
static size_t
printable_len(const char *text, size_t len, MuidCharLen charlen)
{
	uint8_t c = (uint8_t) text[0];
	int n;

	if (c < 0x80)
		return c >= ' ' && c <= '~';
	n = charlen ? charlen(text, len) : 0;
	return n > 0 ? (size_t) n : 0;
}

void
muid_excerpt(const char *text, size_t len, MuidCharLen charlen,
			 MuidMessage *excerpt)
{
	char *out = excerpt->text;
	size_t done = 0;

	while (done < len && done < MUID_EXPLAIN_LIMIT)
	{
		size_t n = printable_len(text + done, len - done, charlen);

		if (done + n > MUID_EXPLAIN_LIMIT)
			break;
		if (n == 0)
			out += snprintf(out, 5, "\\x%02X", (uint8_t) text[done++]);
		memcpy(out, text + done, n);
		out += n;
		done += n;
	}
	(void) snprintf(out, 4, "%s", done < len ? "..." : "");
}

/* In the pattern, 9 is any decimal digit and f any hexadecimal one. */
static bool
starts_like(const char *text, size_t len, const char *pattern)
{
	for (size_t i = 0; pattern[i] != '\0'; i++)
	{
		const char literal[] = {pattern[i], '\0'};
		const char *set = pattern[i] == '9'	  ? "0123456789"
						  : pattern[i] == 'f' ? "0123456789abcdefABCDEF"
											  : literal;

		if (i == len || !is_among(text[i], set))
			return false;
	}
	return true;
}

static bool
looks_like_uuid(const char *text, size_t len)
{
	return (len == 36 &&
			starts_like(text, len, "ffffffff-ffff-ffff-ffff-ffffffffffff")) ||
		   (len == 32 &&
			starts_like(text, len, "ffffffffffffffffffffffffffffffff"));
}

static bool
looks_like_time(const char *text, size_t len)
{
	return starts_like(text, len, "9999-99-99") ||
		   starts_like(text, len, "99/99/9999") ||
		   starts_like(text, len, "99.99.9999");
}

MuidCause
muid_explain_syntax(const MuidSyntax *syntax, const char *text, size_t len,
					MuidCharLen charlen, MuidMessage *why)
{
	if (starts_like(text, len, MUID_UTF8_BOM))
	{
		MUID_SAY(why, "The text begins with a byte-order mark.");
		return MUID_CAUSE_BOM;
	}
	if (len > 0 && (muid_is_blank(text[0]) || muid_is_blank(text[len - 1])))
	{
		MUID_SAY(why, "The text %s with whitespace.",
				 muid_is_blank(text[0]) ? "begins" : "ends");
		return MUID_CAUSE_WHITESPACE;
	}
	if (len > MUID_EXPLAIN_LIMIT)
	{
		MUID_SAY(why, "The length is over %d bytes, but %s has %zu characters.",
				 MUID_EXPLAIN_LIMIT, syntax->name, syntax->len);
		return MUID_CAUSE_LENGTH;
	}

	if (looks_like_uuid(text, len))
	{
		MUID_SAY(why, "The text looks like a UUID.");
		return MUID_CAUSE_UUID;
	}
	if (looks_like_time(text, len))
	{
		MUID_SAY(why, "The text looks like a time.");
		return MUID_CAUSE_TIME;
	}
	if (starts_like(text, len, "\\x"))
	{
		MUID_SAY(why, "The text looks like bytea.");
		return MUID_CAUSE_BYTEA;
	}

	/* Only ASCII precedes the first bad character, so bytes are positions. */
	for (size_t i = 0; i < len; i++)
	{
		MuidMessage shown;
		size_t n;

		if (muid_syntax_digit(syntax, text[i]) >= 0)
			continue;
		n = printable_len(text + i, len - i, charlen);
		muid_excerpt(text + i, n > 0 ? n : 1, charlen, &shown);

		/* It may be invisible, or look just like a letter of the alphabet. */
		MUID_SAY(why,
				 "The %scharacter \"%.8s\" at position %zu is not one of %s.",
				 (uint8_t) text[i] >= 0x80 ? "non-ASCII " : "", shown.text,
				 syntax->offset + i + 1, syntax->alphabet_name);
		return MUID_CAUSE_CHARACTER;
	}
	if (len != syntax->len)
	{
		MUID_SAY(why, "The length is %zu, but %s has %zu characters.", len,
				 syntax->name, syntax->len);
		return MUID_CAUSE_LENGTH;
	}
	return MUID_CAUSE_CHECKSUM;
}

MuidCause
muid_explain_text(const char *text, size_t len, MuidCharLen charlen,
				  MuidMessage *why)
{
	MuidCause cause = muid_explain_syntax(&muid_syntax, text, len, charlen, why);
	bool upper = false;
	bool lower = false;

	if (cause != MUID_CAUSE_CHECKSUM)
		return cause;

	/* Hardly any id has letters of one case only, unless it was folded. */
	for (size_t i = 0; i < len; i++)
	{
		upper |= text[i] >= 'A' && text[i] <= 'Z';
		lower |= text[i] >= 'a';
	}
	if (upper == lower)
		MUID_SAY(why, "The checksum does not match.");
	else
		MUID_SAY(why,
				 "The checksum does not match.  All letters are in %s case, but a muid is case-sensitive.",
				 upper ? "upper" : "lower");
	return cause;
}

void
muid_explain_bytes(const void *bytes, size_t len, MuidMessage *why)
{
	if (len != MUID_LEN)
		MUID_SAY(why, "The length is %zu, but a muid has %d bytes.", len,
				 MUID_LEN);
	else if (!muid_in_range(muid_unpack(bytes)))
		MUID_SAY(why, "The value is above the range of muid.");
	else
		MUID_SAY(why, "The checksum does not match.");
}
