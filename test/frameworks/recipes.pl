#!/usr/bin/perl
# The manual's recipes.  Each inserts a parent and a child that refers to it
# twice, and prints the child as it reads it back.
use strict;
use warnings;

use Frameworks;
use IPC::Run;
use JSON::PP qw(decode_json);
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_editions();
my $table = doc_sql('docs/drivers.md', 'Drivers and frameworks');
my $types = q{SELECT string_agg(atttypid::regtype::text, ' ' ORDER BY attname) FROM pg_attribute WHERE attrelid = 'items'::regclass AND attnum > 0};
my @hibernate = ('sh', '-c', 'exec java Item "$JDBC_URL" "$0"');

sub try_recipe
{
	my ($title, $name, $setup, $folder, @command) = @_;
	sql($node, "SET ROLE owner; SET client_min_messages = error; $setup", $name);
	my $output = run_client($title, $name, "$ENV{MUID_FRAMEWORKS}/$folder", @command);
	my $child = sql($node, q{SELECT concat_ws(' ', id, parent_id, refs[1]) FROM items WHERE parent_id = refs[1]}, $name);
	like("$output$child", qr/\A(\w{16} \w{16} \w{16})\n\1\z/, "$title, $name: reads what it stored");
	return is(sql($node, $types, $name), 'muid muid muid[]', "$title, $name: the columns have the type");
}

sub stream_changes
{
	my ($name) = @_;
	my ($old, $new) = qw(9rMegDyH7MukvRLc A2kXZ3W14Yc8Pl20);
	sql($node, "SET ROLE owner; DROP TABLE items; $table; INSERT INTO items VALUES ('$old', '$old', '{$old}')", $name);
	my $engine = IPC::Run::start([ client_environment($name, PostgreSQL::Test::Utils::tempdir()), 'java', 'Changes' ],
		'>', \my $output, '2>', \my $errors, IPC::Run::timeout(120));
	$engine->pump until $output =~ /\n/;
	sql($node, "INSERT INTO items VALUES ('$new', '$old'); UPDATE items SET refs = '{$old,NULL}' WHERE id = '$new'; DELETE FROM items WHERE id = '$new'", $name);
	$engine->pump until $output =~ /\tnull\n/;
	$engine->kill_kill;
	wait_for($node, 'SELECT NOT bool_or(active) FROM pg_replication_slots');
	sql($node, q{SELECT pg_drop_replication_slot('debezium')});

	my @changes = map { [ map { decode_json($_) } split /\t/ ] } grep { !/\tnull/ } split /\n/, $output;
	return is_deeply(
		[ map { [ $_->[1]{op}, $_->[0]{id}, $_->[1]{after} ] } @changes ],
		[
			[ 'r', $old, { id => $old, parent_id => $old, refs => [$old] } ],
			[ 'c', $new, { id => $new, parent_id => $old, refs => undef } ],
			[ 'u', $new, { id => $new, parent_id => $old, refs => [ $old, undef ] } ],
			[ 'd', $new, undef ]
		],
		"Debezium, $name: a snapshot, an insert, an update and a delete") || diag $output, $errors;
}

for my $name (@editions)
{
	my $none = 'DROP TABLE IF EXISTS items';
	try_recipe('pgx', $name, "$none; $table", 'go', './recipe');
	try_recipe('sqlx', $name, "$none; $table", 'rust', './recipe');
	try_recipe('Prisma', $name, "$none; $table", 'js', 'node', 'dist/prisma/main.js');
	try_recipe('Kysely', $name, $none, 'js', 'node', 'dist/kysely/main.js');
	try_recipe('Hibernate', $name, $none, 'java', @hibernate, 'create');
	try_recipe('Hibernate, validating', $name, 'TRUNCATE items', 'java', @hibernate, 'validate');
	try_recipe('Rails', $name, $none, 'ruby', 'ruby', 'main.rb');

	sql($node, $none, $name);
	my $schema = run_client('schema.rb', $name, "$ENV{MUID_FRAMEWORKS}/ruby", 'ruby', 'schema.rb');
	like($schema, qr/\Q$_\E/, "Rails, $name: $_")
	  for 'create_table "items", id: :muid, default: -> { "gen_muid()" }', 't.muid "parent_id"', 't.muid "refs", array: true',
	  'stable: true', 'ActiveRecord::RecordNotFound';
	stream_changes($name);
}

done_testing();
