#!/usr/bin/perl
# Public ids: all four implementations read each other's, and Django's API shows no others.
use strict;
use warnings;

use Frameworks;
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_editions();
my $folder = $ENV{MUID_FRAMEWORKS};
sql($node, 'CREATE EXTENSION pgcrypto', $_) for @editions;

# Random ids from the whole range, each with a prefix and a key of its own.
my $seed = $ENV{MUID_SEED} // 1;
note "MUID_SEED=$seed";
my @cases = map { [ split /[|]/ ] } split /\n/, sql($node, <<~"SQL", 'extension');
	SELECT setseed(1.0 / $seed) \\gset
	SELECT make_muid(trunc(random()::numeric * 11099595973925556393), (random() * 65535)::int),
	       'x' || rtrim(translate(left(encode(sha256(random()::text::bytea), 'hex'), n % 63), '0123456789', 'ghijkyz___'), '_'),
	       encode(sha256(random()::text::bytea), 'hex')
	FROM generate_series(1, 1000) n
	SQL

sub in_sql
{
	my ($name, $action, $lines) = @_;
	my $type = $action eq 'seal' ? 'muid' : 'text';
	return sql($node, <<~"SQL", $name);
		CREATE TEMP TABLE cases (n serial, input $type, prefix text, key text);
		COPY cases (input, prefix, key) FROM STDIN (DELIMITER '|');
		$lines\\.
		SELECT muid_$action(input, prefix, decode(key, 'hex')) FROM cases ORDER BY n;
		SQL
}

my %programs = (
	Python => [ 'env', "PYTHONPATH=$folder/site", "$ENV{MUID_VENV}/bin/python", 'exchange.py' ],
	TypeScript => [ 'node', 'js/dist/public/exchange.js' ]);

# Has an implementation seal or unseal one text for each case.
sub convert
{
	my ($implementation, $action, $texts) = @_;
	my $lines = join q(), map { "$texts->[$_]|$cases[$_][1]|$cases[$_][2]\n" } 0 .. $#cases;
	my $program = $programs{$implementation} or return [ split /\n/, in_sql($implementation, $action, $lines) ];
	my $file = PostgreSQL::Test::Utils::tempdir() . '/cases';
	append_to_file($file, $lines);
	return [ split /\n/, run_client("$implementation, to $action", 'extension', $folder, @{$program}, $action, $file) ];
}

my @ids = map { $_->[0] } @cases;
my @implementations = (@editions, sort keys %programs);
is(scalar @ids, 1000, 'there are ids to exchange');
for my $writer (@implementations)
{
	my $sealed = convert($writer, 'seal', \@ids);
	is_deeply(convert($_, 'unseal', $sealed), \@ids, "$_ unseals what $writer seals") for grep { $_ ne $writer } @implementations;
}

run_pytest('public ids', $_, 'tests/store_site', "PYTHONPATH=$folder/site") for @editions;
run_pytest('public ids, Django 5.2, SQLite', 'extension', 'tests/store_site', qw(-u MUID_EDITION), "PYTHONPATH=$folder/site:$ENV{MUID_OLDEST_PACKAGES}");

done_testing();
