#!/usr/bin/perl
# Trouble with the mark file is logged once and stops no insert.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_muid('main');
my $mark = $node->data_dir . '/muid.mark';
sql($node, 'CREATE TABLE t (id muid PRIMARY KEY DEFAULT gen_muid())');

sub replace_mark
{
	my ($content) = @_;
	unlink $mark;
	return append_to_file($mark, $content);
}

# Inserts over several leases, and returns what was logged about the file.
sub insert_and_read_log
{
	my $offset = -s $node->logfile;
	sql($node, 'INSERT INTO t DEFAULT VALUES; SELECT pg_sleep(0.11)') for 1 .. 3;
	return join "\n", slurp_file($node->logfile, $offset) =~ /LOG: +(.*mark file.*)/g;
}

sub mark_covers_table
{
	my ($id) = slurp_file($mark) =~ /\Amuid 1 (\w{16})\n\z/;
	return $id && sql($node, "SELECT '$id' > max(id) FROM t") eq 't';
}

my $missing = 'muid mark file "muid.mark" was missing and has been created';
my $damaged = 'muid mark file "muid.mark" was damaged and has been rewritten';

is(insert_and_read_log(), $missing, 'the first id creates the file');
is(insert_and_read_log(), q(), 'a sound file is not mentioned');
is((stat $mark)[2] & oct 777, oct 600, 'it is as private as the data');

for my $when ('while stopped', 'while running')
{
	for my $fault (
		[ 'removed', $missing, sub { unlink $mark } ],
		[ 'emptied', $damaged, sub { replace_mark(q()) } ],
		[ 'given a bad checksum', $damaged, sub { replace_mark("muid 1 zzzzzzzzzzzzzzzz\n") } ],
		[ 'overgrown', $damaged, sub { append_to_file($mark, 'x' x 9000) } ])
	{
		my ($name, $message, $cause) = @{$fault};
		$node->stop if $when eq 'while stopped';
		$cause->();
		$node->start if $when eq 'while stopped';
		is(insert_and_read_log(), $message, "$name $when: logged once");
		ok(mark_covers_table(), "$name $when: repaired");
	}

	for my $fault (
		[ 'write', 'Permission denied', sub { chmod 0400, $mark } ],
		[ 'read', 'Permission denied', sub { chmod 0200, $mark } ],
		[ 'write', 'Is a directory', sub { unlink $mark; mkdir $mark } ],
		-e '/dev/full' ? [ 'write', 'No space left on device', sub { unlink $mark; symlink '/dev/full', $mark } ] : ())
	{
		my ($action, $error, $cause) = @{$fault};
		my $reason = qq(could not $action muid mark file "muid.mark": $error);
		$node->stop if $when eq 'while stopped';
		$cause->();
		$node->start if $when eq 'while stopped';
		is(insert_and_read_log(), $reason, "$reason $when: logged once");
		like(sql_error($node, 'SELECT muid_generator_advance(max(id)) FROM t'),
			qr/\Q$reason/, "$reason $when: advance fails");

		unlink $mark or rmdir $mark;
		is(insert_and_read_log(), 'muid mark file "muid.mark" can be used again',
			"$reason $when: recovery is logged");
		ok(mark_covers_table(), "$reason $when: repaired");
	}
}

$node->backup('copy');
command_ok([ 'pg_verifybackup', $node->backup_dir . '/copy' ], 'a base backup verifies');
ok(-f $node->backup_dir . '/copy/muid.mark', 'and holds the mark');
$node->stop;
command_ok([ 'pg_checksums', '--check', $node->data_dir ], 'pg_checksums passes');

# Format 1 must be read by every later version.
replace_mark("muid 1 pWE94k9hlxnYxozN\n");
$node->start;
is(sql($node, 'SELECT unix_ns, discriminator FROM muid_inspect(gen_muid())'),
	'9223372036854775808|1', 'the generator continues from a stored mark');

done_testing();
