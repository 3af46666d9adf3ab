/*
 * codec.h
 *	  Between an id and its 16 characters.
 */
#ifndef MUID_CORE_CODEC_H
#define MUID_CORE_CODEC_H

#include <stddef.h>

#include "core/id.h"

#define MUID_TEXT_LEN 16
#define MUID_ALPHABET                                                         \
	"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

/* Writes MUID_TEXT_LEN characters and no terminator. */
extern void muid_encode(const Muid *id, char *text);

/* These return false, with *id undefined, unless the input is a valid id. */
extern bool muid_decode(const char *text, size_t len, Muid *id);
extern bool muid_from_bytes(const void *bytes, size_t len, Muid *id);

/* For other numbers in the alphabet.  The second takes up to 5 good digits. */
extern bool muid_are_digits(const char *text, size_t len);
extern uint32_t muid_value_of_digits(const char *text, size_t len);

#endif /* MUID_CORE_CODEC_H */
