/*
 * errors.h
 *	  Reports of bad input.
 */
#ifndef MUID_PG_ERRORS_H
#define MUID_PG_ERRORS_H

#include "nodes/nodes.h"

#include "core/explain.h"

/* A MuidCharLen for the database's encoding. */
extern int muid_database_charlen(const char *str, size_t len);

/* Returns only if escontext asks for a soft error. */
extern void muid_report_text(const char *str, size_t len, MuidCharLen charlen,
							 Node *escontext);
extern void muid_report_bytes(const void *bytes, size_t len);

#endif /* MUID_PG_ERRORS_H */
