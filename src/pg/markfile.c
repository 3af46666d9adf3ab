/*
 * markfile.c
 *	  The file that carries the generator's position over a restart.
 *
 * Trouble with the file costs one guarantee, order across a restart with a
 * wrong clock, which is no reason to stop inserts.  So it is logged, once, and
 * the file is repaired when that is possible.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "storage/fd.h"

#include "core/mark.h"
#include "pg/markfile.h"

/* In the data directory itself; pg_checksums rejects it under global/. */
#define MARK_FILE "muid.mark"

/* Beside 0 and values of errno, what read_mark can return. */
#define MARK_DAMAGED (-1)

static int
read_mark(MuidFields *mark)
{
	char content[MUID_MARK_LEN + 1];
	int fd = OpenTransientFile(MARK_FILE, O_RDONLY | PG_BINARY);
	ssize_t len;
	int fault = 0;

	if (fd < 0)
		return errno;
	len = read(fd, content, sizeof(content));
	if (len < 0)
		fault = errno;
	else if (!muid_mark_parse(content, (size_t) len, mark))
		fault = MARK_DAMAGED;
	CloseTransientFile(fd);
	return fault;
}

/*
 * Returns 0 or a value of errno.  A single small write in place cannot be torn
 * by a crash, needs no free space, and leaves no moment without a mark.  The
 * file is opened anew each time, in case it has been removed.
 */
static int
write_mark(MuidFields mark, bool truncate, bool durable)
{
	char content[MUID_MARK_LEN];
	int fd = OpenTransientFile(MARK_FILE, O_WRONLY | O_CREAT | PG_BINARY);
	int fault = 0;

	if (fd < 0)
		return errno;
	muid_mark_format(mark, content);

	/* A short write does not set errno; assume that the disk is full. */
	errno = 0;
	if (write(fd, content, sizeof(content)) != sizeof(content) ||
		(truncate && ftruncate(fd, sizeof(content)) != 0) ||
		(durable && pg_fsync(fd) != 0))
		fault = errno ? errno : ENOSPC;
	if (CloseTransientFile(fd) != 0 && fault == 0)
		fault = errno;
	if (durable && fault == 0)
		fsync_fname_ext(".", true, false, ERROR);
	return fault;
}

/* Writes the mark, and logs at most one line about the file's condition. */
static void
replace_mark(MuidShared *shared, MuidFields mark, int read_fault, bool durable)
{
	int fault = write_mark(mark, read_fault != 0, durable);
	bool was_unwritable = shared->mark_unwritable;

	shared->mark_unwritable = fault != 0;
	if (fault != 0)
	{
		errno = fault;
		if (durable || !was_unwritable)
			ereport(durable ? ERROR : LOG,
					(errcode_for_file_access(),
					 errmsg("could not write muid mark file \"%s\": %m",
							MARK_FILE),
					 errdetail(
						 "Until it can be written, the order of ids across a restart depends on the system clock.")));
	}
	else if (was_unwritable)
		ereport(LOG, (errmsg("muid mark file \"%s\" can be written again",
							 MARK_FILE)));
	else if (read_fault == ENOENT)
		ereport(LOG,
				(errmsg("muid mark file \"%s\" was missing and has been created",
						MARK_FILE),
				 errdetail(
					 "This is normal when a cluster generates its first id.")));
	else if (read_fault != 0)
	{
		errno = read_fault;
		ereport(LOG,
				(read_fault == MARK_DAMAGED
					 ? errmsg("muid mark file \"%s\" was damaged and has been rewritten",
							  MARK_FILE)
					 : errmsg("could not read muid mark file \"%s\": %m",
							  MARK_FILE),
				 errhint(
					 "If the system clock may be behind stored ids, pass the largest to muid_generator_advance().")));
	}
}

MuidFields
muid_load_mark(MuidShared *shared)
{
	MuidFields mark = {0, 0};
	int fault = read_mark(&mark);

	if (fault != 0)
		replace_mark(shared, mark, fault, false);
	return mark;
}

void
muid_store_mark(MuidShared *shared, MuidFields mark, bool durable)
{
	MuidFields old;

	replace_mark(shared, mark, read_mark(&old), durable);
}
