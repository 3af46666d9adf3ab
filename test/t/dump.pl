#!/usr/bin/perl
# pg_dump and restore, plain and parallel, with every kind of index and partition.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use StoredData;
use Test::More;

my $node = start_muid('main');
my $digest = store_data($node);

# These look their operator up by name, and a restore has no search_path.
sql($node, <<~'SQL');
	CREATE VIEW joined AS SELECT id FROM ids JOIN hashed USING (id);
	CREATE VIEW nulled AS SELECT NULLIF(id, '0000000000000Ezx') FROM ids;
	CREATE TRIGGER changed BEFORE UPDATE ON ids FOR EACH ROW
	    WHEN (old.id IS DISTINCT FROM new.id)
	    EXECUTE FUNCTION suppress_redundant_updates_trigger();
	SQL

my $dump = $node->basedir . '/dump';
sql($node, "CREATE DATABASE $_") for qw(plain parallel);
$node->command_ok([ 'pg_dump', '-f', "$dump.sql", 'postgres' ], 'plain dump');
$node->command_ok([ 'psql', '-X', '-v', 'ON_ERROR_STOP=1', '-f', "$dump.sql", 'plain' ], 'plain restore');
$node->command_ok([ 'pg_dump', '-Fd', '-j2', '-f', $dump, 'postgres' ], 'parallel dump');
$node->command_ok([ 'pg_restore', '-e', '-j2', '-d', 'parallel', $dump ], 'parallel restore');
check_data($node, $digest, "$_ copy", $_) for qw(plain parallel);

is(sql($node, <<~'SQL', 'plain'), 't', 'min and max need no search_path either');
	SET search_path = '';
	SELECT min(id) < max(id) FROM public.ids;
	SQL

done_testing();
