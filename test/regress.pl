#!/usr/bin/perl
# Runs "make installcheck": plainly, under valgrind, or with JIT forced on.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $mode = $ENV{MUID_MODE} // q();
my $output = "$ENV{TESTLOGDIR}/regress";
mkdir $output;
local $ENV{MUID_EVERY_NTH_ID} = $mode ? 10 : 1;    # see sql/indexes.sql

my $node = new_node('regress', 'log_statement = none');
if ($mode eq 'jit')
{
	$node->append_conf('postgresql.conf', 'jit = on');
	$node->append_conf('postgresql.conf', "$_ = 0")
	  for qw(jit_above_cost jit_inline_above_cost);
}

if ($mode eq 'valgrind')
{
	my $wrapper = "$output/postgres";
	append_to_file($wrapper, <<~"EOF");
		#!/bin/sh
		exec valgrind --quiet --leak-check=no --suppressions=$source/test/lib/valgrind.supp \\
			--log-file=$output/valgrind.%p @{[ $node->config_data('--bindir') ]}/postgres "\$@"
		EOF
	chmod 0755, $wrapper;
	system_or_bail('pg_ctl', '-w', '-t', 300, '-p', $wrapper, '-D',
		$node->data_dir, '-l', $node->logfile, 'start');
	adopt_postmaster($node);
}
else
{
	$node->start;
}

if ($mode eq 'jit')
{
	$node->safe_psql('postgres', 'CREATE EXTENSION muid');
	like(
		$node->safe_psql('postgres', <<~'SQL'),
			EXPLAIN (ANALYZE)
			SELECT max(gen_muid()::text::muid) FROM generate_series(1, 9)
			SQL
		qr/Inlining true/,
		'queries are compiled, with inlining');
	ok(-f $node->config_data('--pkglibdir') . '/bitcode/muid.index.bc',
		'the bitcode is installed');
}

run_regress($node, 'regress', q());

$node->stop;
if ($mode eq 'valgrind')
{
	my @logs = glob "$output/valgrind.*";
	cmp_ok(scalar @logs, '>', 10, 'the backends ran under valgrind');
	is(join(q(), map { slurp_file($_) } @logs), q(), 'valgrind found nothing');
}

done_testing();
