#!/usr/bin/perl
# No one table sinks muid_locate.  sql/lookup.sql has the cases of one session.
use strict;
use warnings;

use MuidTest;
use Test::More;

my $node = start_muid('main', 'max_locks_per_transaction = 10', 'log_statement = none');
my $id = 'A2kXZ3W14Yc8Pl20';
my $locate = "SELECT * FROM muid_locate('$id')";
sql($node, <<~"SQL");
	CREATE TABLE a (id muid PRIMARY KEY, other muid UNIQUE);
	CREATE UNLOGGED TABLE b (id muid PRIMARY KEY);
	CREATE TABLE c (id muid PRIMARY KEY);
	INSERT INTO a VALUES ('$id', '$id'); INSERT INTO b VALUES ('$id'); INSERT INTO c VALUES ('$id');
	SQL

my $standby = new_standby($node, 'standby');
$standby->start;
my (undef, $found, $warnings) = $standby->psql('postgres', $locate);
is($found, "a|id\na|other\nc|id", 'a standby reports what it can read');
like($warnings, qr/WARNING:  skipping column "id" of relation "public.b": cannot access temporary or unlogged/, 'and what it cannot');
$standby->stop;

my $owner = $node->background_psql('postgres');
$owner->query_safe('BEGIN; LOCK a');
(undef, $found, $warnings) = $node->psql('postgres', "SET lock_timeout = 10; $locate");
like("$found $warnings", qr/\Ab[|]id\nc[|]id .*"public.a": .*lock timeout/, 'a table that stays locked is skipped');
like(sql_error($node, "SET statement_timeout = 100; $locate"), qr/ERROR:  57014/, 'a cancel ends the search');

my $search = start_psql($node, "CREATE TABLE found AS $locate");
wait_for($node, 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted');
$owner->query_safe('ALTER TABLE a RENAME id TO key; ALTER TABLE a DROP other; DROP TABLE b; ALTER TABLE c RENAME TO d; COMMIT');
$owner->quit;
ok($search->finish, 'tables and columns may change meanwhile');
is(sql($node, 'TABLE found'), "a|key\nd|id", 'and are reported as they are now');

sql($node, q{SELECT format('CREATE TABLE t%s (id muid PRIMARY KEY)', n) FROM generate_series(1, 1500) n \gexec});
sql($node, "INSERT INTO t999 VALUES ('$id')");
like(sql_error($node, q{BEGIN; SELECT format('TABLE t%s', n) FROM generate_series(1, 1500) n \gexec}),
	qr/out of shared memory/, 'there are more tables than locks');
is(join(q( ), $node->psql('postgres', $locate)), "0 a|key\nd|id\nt999|id ", 'and all are searched');

done_testing();
