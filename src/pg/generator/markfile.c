/*
 * markfile.c
 *	  The file that carries the generator's position over a restart.
 *
 * The mark is written a short lease ahead, so few calls write it, and without
 * fsync, since the kernel keeps a write through any crash of PostgreSQL.
 *
 * Trouble with the file costs one guarantee, order across a restart with a
 * wrong clock, which is no reason to stop inserts.  So it is logged, once, and
 * the file is repaired when that is possible.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/ipc.h"

#include "core/mark.h"
#include "core/step.h"
#include "pg/generator/markfile.h"

/* In the data directory itself; pg_checksums rejects it under global/. */
#define MARK_FILE "muid.mark"

/* Beside 0 and values of errno, what read_mark can return. */
#define MARK_DAMAGED (-1)

static shmem_startup_hook_type prev_shmem_startup_hook = NULL;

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

/*
 * Writes the mark, and logs at most one line about the file's condition.  A
 * file that takes the write but still cannot be read is of no more use at the
 * next start than one that refuses it, so both count as failure.
 */
static void
replace_mark(MuidShared *shared, MuidFields mark, int read_fault, bool durable)
{
	int write_fault = write_mark(mark, read_fault != 0, durable);
	int fault =
		write_fault == 0 && read_fault != 0 ? read_mark(&mark) : write_fault;
	bool was_unusable = shared->mark_unusable;

	shared->mark_unusable = fault != 0;
	if (fault != 0)
	{
		errno = fault == MARK_DAMAGED ? EIO : fault;
		if (durable || !was_unusable)
			ereport(durable ? ERROR : LOG,
					(errcode_for_file_access(),
					 write_fault != 0
						 ? errmsg("could not write muid mark file \"%s\": %m",
								  MARK_FILE)
						 : errmsg("could not read muid mark file \"%s\": %m",
								  MARK_FILE),
					 errdetail(
						 "Until that is mended, the order of ids across a restart depends on the system clock.")));
	}
	else if (was_unusable)
		ereport(LOG,
				(errmsg("muid mark file \"%s\" can be used again", MARK_FILE)));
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

/* A write that fails counts as a lease too, which spaces out the retries. */
void
muid_write_lease(MuidShared *shared, bool durable)
{
	MuidFields mark =
		muid_last_until(muid_get_latest(shared).timestamp + MUID_LEASE_NS);
	MuidFields old;

	replace_mark(shared, mark, read_mark(&old), durable);
	SpinLockAcquire(&shared->mutex);
	shared->covered = mark.timestamp;
	SpinLockRelease(&shared->mutex);
}

void
muid_renew_lease(MuidShared *shared)
{
	LWLockAcquire(&shared->mark_lock, LW_EXCLUSIVE);

	/* "covered" changes only under this lock; someone may have been faster. */
	if (muid_get_latest(shared).timestamp > shared->covered)
		muid_write_lease(shared, false);
	LWLockRelease(&shared->mark_lock);
}

/*
 * After a quick restart or promotion, the unused part of a lease puts the
 * generator ahead of a clock that is right.  Wait, rather than hand out times
 * to come.  A signal can end a sleep early and a clock can stand still, so
 * try a few times and no more.
 */
void
muid_wait_out_lease(MuidShared *shared)
{
	for (int tries = 0; tries < 5; tries++)
	{
		uint64 lead = muid_get_lead(shared);

		if (lead == 0 || lead > 2 * MUID_LEASE_NS)
			break;
		pg_usleep((long) (lead / MUID_NS_PER_US) + 1);
		CHECK_FOR_INTERRUPTS();
	}
}

void
muid_report_lead(int level, uint64 lead)
{
	if (lead > MUID_LEAD_LIMIT_NS)
		ereport(level,
				(errmsg("muid generator is %llu seconds ahead of the system clock",
						(unsigned long long) (lead / MUID_NS_PER_SEC)),
				 errdetail(
					 "Ids stay in order, but their times are in the future."),
				 errhint(
					 "If the clock is behind, correct it.  If it was ahead and is right now, call muid_generator_reset().")));
}

static void
check_mark_at_start(void)
{
	MuidFields mark = {0, 0};
	uint64 now = muid_clock();

	if (prev_shmem_startup_hook)
		prev_shmem_startup_hook();
	if (!IsUnderPostmaster && read_mark(&mark) == 0 && mark.timestamp > now)
		muid_report_lead(LOG, mark.timestamp - now);
}

/*
 * A standby keeps the mark that it was cloned with, also after the primary has
 * reset its own.  A preloaded library can report that at the server's start.
 */
void
muid_watch_mark(void)
{
	prev_shmem_startup_hook = shmem_startup_hook;
	shmem_startup_hook = check_mark_at_start;
}
