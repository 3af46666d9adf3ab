#!/usr/bin/perl
# pg_dump and restore, with the extension in an ordinary schema and in
# pg_catalog.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use StoredData;
use Test::More;

my $node = new_node('main');
$node->start;

# These look their operator up by name, and a restore has no search_path.
my $needs_pg_catalog = <<~'SQL';
	CREATE VIEW joined AS SELECT id FROM ids JOIN hashed USING (id);
	CREATE VIEW nulled AS SELECT NULLIF(id, '0000000000000Ezx') FROM ids;
	CREATE TRIGGER changed BEFORE UPDATE ON ids FOR EACH ROW
	    WHEN (old.id IS DISTINCT FROM new.id)
	    EXECUTE FUNCTION suppress_redundant_updates_trigger();
	SQL

for my $schema (qw(public pg_catalog))
{
	my $original = "in_$schema";
	my $dump = $node->basedir . "/$original";
	sql($node, "CREATE DATABASE $_") for $original, "${original}_plain", "${original}_parallel";
	sql($node, $schema eq 'public' ? 'CREATE EXTENSION muid' : scalar doc_sql('POSTGRES.md', 'Installing'), $original);
	is(sql($node, q{SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'muid'}, $original),
		$schema, "the extension is in $schema");
	my $digest = store_data($node, $original);
	sql($node, $needs_pg_catalog, $original) if $schema eq 'pg_catalog';

	$node->command_ok([ 'pg_dump', '-f', "$dump.sql", $original ], "$schema: plain dump");
	$node->command_ok([ 'psql', '-X', '-v', 'ON_ERROR_STOP=1', '-f', "$dump.sql", "${original}_plain" ],
		"$schema: plain restore");
	$node->command_ok([ 'pg_dump', '-Fd', '-j2', '-f', $dump, $original ], "$schema: parallel dump");
	$node->command_ok([ 'pg_restore', '-e', '-j2', '-d', "${original}_parallel", $dump ],
		"$schema: parallel restore");
	check_data($node, $digest, "$schema, $_ copy", "${original}_$_") for qw(plain parallel);
}

done_testing();
