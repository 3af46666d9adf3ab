#!/usr/bin/perl
# The two editions keep one contract, and data moves between them.
use strict;
use warnings;

use File::Basename qw(basename);
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = new_icu_node('main', 'log_statement = none', 'wal_retrieve_retry_interval = 100ms');
$node->start;

my @shared = map { basename($_, '.sql') } grep { slurp_file($_) =~ /\A.*in both editions/ } glob "$source/sql/*.sql";
cmp_ok(scalar @shared, '>=', 5, 'there are SQL tests for both editions');
for my $name (@editions)
{
	sql($node, "CREATE DATABASE $name");
	add_edition($node, $name, $name);
	run_regress($node, $name, '--use-existing', "CONTRIB_TESTDB=$name", "REGRESS=@shared");
}

# What the SQL edition offers has the extension's names, arguments and results.
my %surface = map {
	$_ => sql($node, <<~'SQL', $_) =~ s/muid_source/text/gr
		SELECT proname, pg_get_function_arguments(oid), pg_get_function_result(oid), provolatile
		FROM pg_proc WHERE proname ~ 'muid' AND proname <> 'muid_sql_version'
		SQL
} @editions;
my %offered = map { $_ => 1 } split /\n/, $surface{extension};
cmp_ok($surface{sql} =~ tr/\n//, '>=', 30, 'the SQL edition has its functions');
is_deeply([ grep { !$offered{$_} } split /\n/, $surface{sql} ], [], 'each is declared as in the extension');

for my $name (@editions)
{
	is(sql($node, <<~'SQL', $name), '41|1000', "$name: making ids leaves lastval() alone");
		CREATE TEMP SEQUENCE counter START 41;
		SELECT nextval('counter') \gset
		SELECT count(DISTINCT gen_muid_at('2020-01-01')), max(gen_muid()) FROM generate_series(1, 1000) \gset
		SELECT lastval(), :count;
		SQL
}

# The manual's filter and policy check their id once, and not for each row.
my $tenant = sql($node, 'SELECT gen_muid()', 'sql');
sql($node, <<~"SQL", 'sql');
	CREATE ROLE tenant;
	CREATE TABLE orders AS SELECT CASE WHEN n <= 3 THEN '$tenant'::muid ELSE gen_muid() END AS tenant FROM generate_series(1, 100) n;
	GRANT SELECT ON orders TO tenant;
	ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
	SQL
my $recipes = doc_sql('docs/editions.md', 'Checking an id once');
my $setup = "BEGIN; $recipes SET track_functions = 'all'; SET plan_cache_mode = force_generic_plan;";
my $checks = q{SELECT calls FROM pg_stat_xact_user_functions WHERE funcname = 'muid_is_valid'};
for my $case ([ filter => q{EXECUTE orders_of ('%s')} ], [ policy => q{SET app.tenant = '%s'; SET ROLE tenant; TABLE orders} ])
{
	my ($name, $query) = @{$case};
	is(sql($node, "$setup @{[ sprintf $query, $tenant ]}; $checks", 'sql'), "$tenant\n" x 3 . '1', "the $name checks its id once");
	like(sql_error($node, "$setup @{[ sprintf $query, 'A2kXZ3W14Yc8PI20' ]}", 'sql'), qr/22P02/, 'and refuses a mistyped one');
}

# The same random calls, good and bad, in both.
my $seed = $ENV{MUID_SEED} // 1;
srand $seed;
note "MUID_SEED=$seed";

sub pick
{
	my @choices = @_;
	return $choices[ rand @choices ];
}

sub digits
{
	my ($count, @alphabet) = @_;
	return join q(), map { pick(@alphabet) } 1 .. $count;
}

# One text in four has a character changed, dropped or added.
sub damaged
{
	my ($text) = @_;
	substr $text, rand length $text, pick(0, 1, 1), pick(q(), 'a', 'U', 'z', '0', '_', q(-), q( ), 'é') if rand() < 0.25;
	return "'$text'";
}

my @hex = (0 .. 9, 'a' .. 'f');
my @base62 = (0 .. 9, 'A' .. 'Z', 'a' .. 'z');
my @crockford = grep { !/[ilou]/i } @base62;
my $instant = sub { q{timestamptz 'epoch' + '} . pick(q(), q(), q(), q(-)) . digits(pick(1, 10, 10, 11), 0 .. 9) . q(.) . digits(6, 0 .. 9) . q{ s'} };
my $id = sub { 'make_muid(' . digits(pick(3, 12, 19, 19), 0 .. 9) . ' + ' . pick(0, '1e18') . ', ' . int(rand 65_600) . ')' };
my $v7 = sub { q('0) . digits(11, @hex) . pick(7, 7, 7, 4) . digits(3, @hex) . pick(qw(8 8 9 b c)) . digits(9, pick([0], \@hex)->@*) . digits(6, @hex) . q{'::uuid} };
my $bigint = sub { q('x) . digits(16, @hex) . q{'::bit(64)::bigint >> } . pick(0, 0, 9) };
my $ulid = sub { pick(qw(00 01 0A 1Z 80)) . digits(24, @crockford) };
my @makers = (
	sub { $id->() },
	sub { pick(qw(muid_inspect muid_time muid_send muid_to_uuid)) . '(' . $id->() . ')' },
	sub { pick('bytea_to_muid', 'muid_is_valid') . '(set_bit(muid_send(' . $id->() . '), ' . int(rand 96) . ', 1))' },
	sub { pick('muid_or_null', 'muid_is_valid', 'muid_time') . '(overlay(' . $id->() . '::text PLACING ' . damaged('0') . ' FROM ' . pick(1, 1, 9) . '))' },
	sub { pick('muid_min', 'muid_max') . '(' . $instant->() . ')' },
	sub { 'muid_at(' . $instant->() . ', ' . int(rand 66_000_000) . ')' },
	sub { pick(qw(muid_from_uuid uuid_to_muid muid_from_ulid)) . '(' . $v7->() . ')' },
	sub { 'muid_from_ulid(' . damaged($ulid->()) . ')' },
	sub { 'muid_from_typeid(' . damaged(pick(q(), 'user_', 'Sales_order_', 'x' x 63 . '_') . $ulid->()) . ')' },
	sub { 'muid_from_objectid(' . damaged(digits(24, @hex, 'F')) . ')' },
	sub { 'muid_from_ksuid(' . damaged(digits(27, @base62)) . ')' },
	sub { 'muid_from_xid(' . damaged(digits(19, 0 .. 9, 'a' .. 'v') . pick(qw(0 g G 1))) . ')' },
	sub { 'muid_from_kid(' . damaged('0' . digits(15, grep { !/[aiou]/i } @base62)) . ')' },
	sub { 'muid_from_smolid(' . damaged(digits(13, 2 .. 7, 'a' .. 'z')) . ')' },
	sub { 'muid_from_smolid(' . $bigint->() . ')' },
	sub { 'muid_from_snowflake(' . $bigint->() . ', ' . $instant->() . ')' });
my @calls = map { pick(@makers)->() } 1 .. $ENV{MUID_QUERIES} // 8000;
my $script = <<~'SQL' . join q(), map { "SELECT pg_temp.outcome(\$\$$_\$\$);\n" } @calls;
	CREATE FUNCTION pg_temp.outcome(call text, OUT result text) LANGUAGE plpgsql AS $$
	BEGIN
	    EXECUTE format('SELECT (%s)::text', call) INTO result;
	    result := coalesce(result, 'null');
	EXCEPTION WHEN data_exception THEN
	    result := 'error ' || SQLSTATE;
	END $$;
	SQL
my %outcomes = map { $_ => [ split /\n/, sql($node, $script, $_) ] } @editions;
my @different = grep { $outcomes{sql}[$_] ne $outcomes{extension}[$_] } 0 .. $#calls;
is_deeply([ map { "$calls[$_]: $outcomes{sql}[$_], not $outcomes{extension}[$_]" } @different ], [], 'random calls agree');
my $errors = grep { /^error/ } @{ $outcomes{sql} };
ok($errors > @calls / 10 && $errors < @calls / 2, "$errors of them are errors");

# The manual's way from one edition to the other, and back.
my $schema = <<~'SQL';
	CREATE TABLE events (id muid PRIMARY KEY DEFAULT gen_muid(), refs muid[]);
	CREATE TABLE spread (id muid REFERENCES events) PARTITION BY HASH (id);
	CREATE TABLE spread_0 PARTITION OF spread FOR VALUES WITH (MODULUS 2, REMAINDER 0);
	CREATE TABLE spread_1 PARTITION OF spread FOR VALUES WITH (MODULUS 2, REMAINDER 1);
	SQL
my $digest = q{SELECT count(*), md5(string_agg(events::text, ',' ORDER BY id)) FROM events JOIN spread USING (id)};
my ($copy) = map { $_->{code} } grep { $_->{heading} eq 'Moving between the editions' && $_->{language} eq 'sh' } doc_blocks('docs/editions.md');
my ($from, $expected);
for my $stop (qw(sql_1 extension_2 sql_3))
{
	sql($node, "CREATE DATABASE $stop");
	add_edition($node, $stop =~ s/_.//r, $stop);
	sql($node, "SET ROLE owner; $schema", $stop);
	if ($from)
	{
		local @ENV{qw(OLD NEW)} = map { $node->connstr($_) . ' user=owner' } $from, $stop;
		command_ok([ 'bash', '-e', '-o', 'pipefail', '-c', $copy ], "$from to $stop: the copy runs");
		is(sql($node, $digest, $stop), $expected, "$from to $stop: the rows are the same");
		sql($node, scalar doc_sql('docs/editions.md', 'Moving between the editions'), $stop);
		is(sql($node, 'SELECT gen_muid() > max(id) FROM events', $stop), 't', "$from to $stop: new ids follow");
	}
	else
	{
		sql($node, <<~'SQL', $stop);
			INSERT INTO events SELECT gen_muid_at(now() + n * interval '1 hour') FROM generate_series(-500, 500) n;
			UPDATE events SET refs = ARRAY[id, NULL];
			INSERT INTO spread SELECT id FROM events;
			SQL
		$expected = sql($node, $digest, $stop);
	}
	$from = $stop;
}

# The same by logical replication.  A slot made beforehand lets one cluster be both ends.
for my $pair ([qw(sql_1 extension_2)], [qw(extension_2 sql_3)])
{
	my ($old, $new) = @{$pair};
	sql($node, 'TRUNCATE events, spread', $new);
	sql($node, <<~"SQL", $old);
		CREATE PUBLICATION everything FOR ALL TABLES WITH (publish_via_partition_root);
		SELECT pg_create_logical_replication_slot('$new', 'pgoutput');
		SQL
	my $connection = $node->connstr($old) =~ s/'/''/gr;
	sql($node, "CREATE SUBSCRIPTION $new CONNECTION '$connection' PUBLICATION everything WITH (create_slot = false)", $new);
	wait_for($node, q{SELECT bool_and(srsubstate IN ('r', 's')) FROM pg_subscription_rel}, $new);
	is(sql($node, $digest, $new), $expected, "$old to $new: replication brings the same rows");
}

done_testing();
