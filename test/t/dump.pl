#!/usr/bin/perl
# pg_dump and restore, with the extension in an ordinary schema and in
# pg_catalog.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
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
	my $source = "in_$schema";
	my $dump = $node->basedir . "/$source";
	sql($node, "CREATE DATABASE $_") for $source, "${source}_plain", "${source}_parallel";
	sql($node, $schema eq 'public' ? 'CREATE EXTENSION muid' : scalar doc_sql('POSTGRES.md', 'Installing'), $source);
	is(sql($node, q{SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'muid'}, $source),
		$schema, "the extension is in $schema");
	sql($node, slurp_file("$ENV{MUID_SOURCE}/test/lib/schema.sql"), $source);
	sql($node, $needs_pg_catalog, $source) if $schema eq 'pg_catalog';
	my $digest = sql($node, 'TABLE digest', $source);
	like($digest, qr/^20011[|]/, "$schema: the source is filled");

	$node->command_ok([ 'pg_dump', '-f', "$dump.sql", $source ], "$schema: plain dump");
	$node->command_ok([ 'psql', '-X', '-v', 'ON_ERROR_STOP=1', '-f', "$dump.sql", "${source}_plain" ],
		"$schema: plain restore");
	$node->command_ok([ 'pg_dump', '-Fd', '-j2', '-f', $dump, $source ], "$schema: parallel dump");
	$node->command_ok([ 'pg_restore', '-e', '-j2', '-d', "${source}_parallel", $dump ],
		"$schema: parallel restore");
	is(sql($node, 'TABLE digest', "${source}_$_"), $digest, "$schema: $_ copy is whole") for qw(plain parallel);
}

done_testing();
