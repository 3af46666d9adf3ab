#!/usr/bin/perl
# pg_repack beside writers, with muid in a schema that it does not search.
use strict;
use warnings;

use MuidTest;
use Test::More;

my $node = new_node('main', 'log_statement = none');
$node->start;
sql($node, <<~'SQL');
	CREATE SCHEMA ids;
	CREATE EXTENSION muid SCHEMA ids;
	CREATE EXTENSION pg_repack;
	CREATE TABLE events (id ids.muid PRIMARY KEY DEFAULT ids.gen_muid(), n int DEFAULT 0);
	CREATE TABLE updates ();
	INSERT INTO events SELECT FROM generate_series(1, 50000);
	SQL
my $writers = start_pgbench($node->connstr('postgres') . ' application_name=pgbench', <<~'SQL', qw(--rate 500 --time 600));
	BEGIN;
	INSERT INTO events DEFAULT VALUES RETURNING ctid AS place \gset
	UPDATE events SET n = 1 WHERE ctid = ':place';
	INSERT INTO updates DEFAULT VALUES;
	COMMIT;
	SQL
wait_for($node, 'SELECT count(*) > 0 FROM updates');

my @repack = qw(pg_repack --no-kill-backend -d postgres -t events);
my $file = q{SELECT pg_relation_filenode('events')};
my $before = sql($node, $file);
$node->command_ok(\@repack, 'pg_repack succeeds');
isnt(sql($node, $file), $before, 'the table is rewritten');
$writers->kill_kill;
is(sql($node, 'SELECT count(*) - sum(n), sum(n) = (SELECT count(*) FROM updates) FROM events'), '50000|t', 'no write is lost');
is(log_count($node, qr/pgbench ERROR/), 0, 'and no writer has failed');

done_testing();
