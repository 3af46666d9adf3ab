#!/usr/bin/perl
# Views, checks, policies and indexes over the key, drawn from PostgreSQL's catalog of operators and
# functions.  Each is refused, asked about, or gives the same rows after the switch.
use strict;
use warnings;

use Migrate;
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $seed = $ENV{MUID_SEED} // 1;
note "MUID_SEED=$seed";
my $node = shop_node('max_locks_per_transaction = 256');

# The times, and so the muids, are in another order than the old keys, which no other number resembles.
new_shop(<<~'SQL' . slurp_file("$source/test/lib/key_uses.sql") . "SELECT pg_temp.define($seed / 1e6, 2)");
	CREATE TABLE customers (id bigint PRIMARY KEY, parent bigint REFERENCES customers, level int, name text, at timestamptz);
	INSERT INTO customers
	SELECT 7000100 + n, 7000100 + nullif(n * n % 7, 0), n % 2, 'c' || n, '2020-01-01'::timestamptz - (n * 3 % 8) * interval '1 day'
	FROM generate_series(1, 8) n;
	SQL

# What each definition gives, with a row's name in the place of its key.
sub results
{
	my %name_of = split /[|\n]/, shop('SELECT id, name FROM customers');
	my $any_key = join q(|), keys %name_of;
	my $results = shop(<<~'SQL');
		SELECT format('SELECT %L, string_agg(v::text, '' and '') FROM %1$I v', viewname)
		FROM pg_views WHERE viewname ~ '^use_' \gexec
		SELECT format('SELECT %L, array_agg(name ORDER BY name) FROM customers WHERE %s', name, condition)
		FROM (SELECT polname, pg_get_expr(polqual, polrelid) FROM pg_policy UNION ALL
		      SELECT conname, pg_get_expr(conbin, conrelid) FROM pg_constraint WHERE conname ~ '^check_' UNION ALL
		      SELECT indexrelid::regclass::name, pg_get_expr(indpred, indrelid) FROM pg_index WHERE indpred IS NOT NULL) AS d (name, condition) \gexec
		SQL
	my %rows_of = map { split /[|]/, s/($any_key)/$name_of{$1}/gr, 2 } split /\n(?=\w+_\d+[|])/, $results;
	$_ = join ' and ', sort split / and / for values %rows_of;
	return %rows_of;
}

my %drop = (use => 'DROP VIEW %s', check => 'ALTER TABLE customers DROP CONSTRAINT %s', index => 'DROP INDEX %s', policy => 'DROP POLICY %s ON customers');

# Drops the definitions that some text names, and returns how many they were.
sub drop_named
{
	my ($text) = @_;
	my %kind_of = reverse $text =~ /\b(?=(use|check|index|policy)_\d)(\w+)/g;
	shop(join q(;), map { sprintf $drop{ $kind_of{$_} }, $_ } keys %kind_of);
	return scalar keys %kind_of;
}

my @prepare = qw(prepare --time at);
my $refused = drop_named(migrate_fails('some are refused', qr/cannot migrate/, @prepare));
my $asked = drop_named(join q(), questions_of(@prepare));
my %before = results();
note "$refused refused, $asked asked about, " . keys(%before) . ' accepted';
cmp_ok($_->[1], '>=', 20, "at least 20 are $_->[0]") for [ refused => $refused ], [ 'asked about' => $asked ], [ accepted => scalar keys %before ];
like(join(q( ), keys %before), qr/\b${_}_/, "some of kind $_ are accepted") for sort keys %drop;

is_deeply([ questions_of(@{$_}) ], [], "$_->[0] takes the rest") for \@prepare, ['switch'];
my %after = results();
is_deeply([ map { "$_: $before{$_} became $after{$_}" } grep { $before{$_} ne $after{$_} } sort keys %before ], [], 'each gives the same rows');

done_testing();
