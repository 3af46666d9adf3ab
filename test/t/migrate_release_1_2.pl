#!/usr/bin/perl
# A job that release 1.2 began, built from its commit, can be ended from each of its states.
use strict;
use warnings;

use Migrate;
use MuidTest;
use Test::More;

my $with_1_2 = released_program('1.2');
my $node = shop_node();
my @prepare = qw(prepare --time created_at --link events.customer_id);
my @both_keys = qw(switch --reversible);
my $schema = <<~'SQL';
	CREATE TABLE customers (id serial PRIMARY KEY, name text, created_at timestamptz DEFAULT '2020-01-01');
	CREATE TABLE orders (customer_id int NOT NULL REFERENCES customers, name text, UNIQUE (customer_id, name));
	CREATE TABLE events (customer_id int, name text);
	CREATE INDEX ON events (customer_id);
	CREATE VIEW named AS SELECT id, name FROM customers;
	INSERT INTO customers (name) VALUES ('ann'), ('bob');
	INSERT INTO orders SELECT id, name FROM customers;
	INSERT INTO events SELECT id, name FROM customers;
	SQL
my $right_links = <<~'SQL';
	SELECT string_agg(link.name, ' ' ORDER BY link.name)
	FROM (SELECT customer_id, name FROM orders UNION ALL SELECT customer_id, name FROM events) AS link
	JOIN named ON (id, named.name) = (customer_id, link.name)
	SQL

sub begin_with_1_2
{
	my @commands = @_;
	new_shop($schema);
	set_trap();
	return $with_1_2->(sub { migrate_ok('release 1.2', @{$_}) for @commands });
}

begin_with_1_2();
my $original = dump_shop('--schema-only');
migrate_ok('this release alone', @{$_}) for \@prepare, ['switch'];
my $finished = dump_shop('--schema-only');

sub ends_well
{
	my ($state, $names, @commands) = @_;
	migrate_ok($state, 'status');
	migrate_ok($state, @{$_}) for @commands;
	is(shop($right_links), $names, "$state: the links are right");
	return same_schema(dump_shop('--schema-only'), $commands[-1][0] eq 'abort' ? $original : $finished, "$state: so is the schema");
}

my $all = 'ann ann bob bob';
begin_with_1_2();
$with_1_2->(sub { kill_at('CREATE INDEX', 'CONCURRENTLY', qr/index/, @prepare) });
ends_well('half prepared', $all, \@prepare, ['switch']);

begin_with_1_2(\@prepare);
ends_well('prepared', $all, ['abort']);

begin_with_1_2(\@prepare, ['check']);
my $ids = shop('SELECT _muid_id FROM customers ORDER BY name');
ends_well('checked', $all, ['switch']);
is(shop('SELECT id FROM customers ORDER BY name'), $ids, 'the rows keep the ids that 1.2 gave them');

begin_with_1_2(\@prepare);
$with_1_2->(sub { kill_at('ALTER TABLE', '^ALTER.*VALIDATE.*fkey', qr/has yet to validate/, 'switch') });
ends_well('switched, with tasks', $all, ['switch']);

begin_with_1_2(\@prepare);
$with_1_2->(sub { kill_at('ALTER TABLE', '^ALTER.*VALIDATE.*fkey', qr/both keys.*has yet to validate/s, @both_keys) });
ends_well('both keys, with tasks', $all, \@both_keys, ['finish']);

begin_with_1_2(\@prepare, \@both_keys);
old_code(q{INSERT INTO events VALUES (9, 'cy')});
migrate_fails('an id that 1.2 reserved is an orphan', qr/whose parent has not come/, 'finish');
old_code(q{INSERT INTO customers (id, name) VALUES (9, 'cy')});
ends_well('both keys', "$all cy", ['finish']);

begin_with_1_2(\@prepare, \@both_keys);
ends_well('both keys, going back', $all, ['revert'], ['abort']);

begin_with_1_2(\@prepare, \@both_keys, ['revert']);
ends_well('reverted', $all, \@both_keys, ['finish']);

done_testing();
