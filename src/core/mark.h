/*
 * mark.h
 *	  The content of the mark file: "muid 1 ", an id as text, and a newline.
 *
 * The 1 is the format's version.  The id brings its own checksum, and the
 * fixed length lets the file be rewritten in place.
 */
#ifndef MUID_CORE_MARK_H
#define MUID_CORE_MARK_H

#include "core/codec.h"

#define MUID_MARK_PREFIX "muid 1 "
#define MUID_MARK_PREFIX_LEN (sizeof(MUID_MARK_PREFIX) - 1)
#define MUID_MARK_LEN (MUID_MARK_PREFIX_LEN + MUID_TEXT_LEN + 1)

static inline void
muid_mark_format(MuidFields mark, char *content)
{
	Muid id;

	muid_pack(mark, &id);
	memcpy(content, MUID_MARK_PREFIX, MUID_MARK_PREFIX_LEN);
	muid_encode(&id, content + MUID_MARK_PREFIX_LEN);
	content[MUID_MARK_LEN - 1] = '\n';
}

/* Leaves *mark alone on failure. */
static inline bool
muid_mark_parse(const char *content, size_t len, MuidFields *mark)
{
	Muid id;

	if (len != MUID_MARK_LEN ||
		memcmp(content, MUID_MARK_PREFIX, MUID_MARK_PREFIX_LEN) != 0 ||
		content[MUID_MARK_LEN - 1] != '\n' ||
		!muid_decode(content + MUID_MARK_PREFIX_LEN, MUID_TEXT_LEN, &id))
		return false;
	*mark = muid_unpack(&id);
	return true;
}

#endif /* MUID_CORE_MARK_H */
