#!/usr/bin/perl
# The generator after the lock table has used up the spare shared memory.
use strict;
use warnings;

use MuidTest;
use Test::More;

my $node = start_muid('main');

# Returns the bytes that are left.
sub exhaust
{
	my ($locks) = @_;
	$node->append_conf('postgresql.conf', "max_locks_per_transaction = $locks");
	$node->restart;
	sql_error($node, 'SELECT count(pg_advisory_lock(n)) FROM generate_series(1, 1e6::int) n') =~ /out of shared memory/
	  or BAIL_OUT('the lock table did not overflow');
	return sql($node, 'SELECT size FROM pg_shmem_allocations WHERE name IS NULL AND off IS NOT NULL');
}

if ($node->pg_version->major >= 17)
{
	exhaust(10);
	is(sql_error($node, 'SELECT gen_muid()'), q(), 'the generator does not need spare memory');
}
else
{
	# What is left depends on the settings; look for some that leave nothing.
	my $locks = 10;
	$locks++ while $locks < 300 && exhaust($locks) >= 128;
	like(sql_error($node, 'SELECT gen_muid()'), qr/53200: .*\nHINT: .*shared_preload_libraries/,
		'the error hints at preloading');
	is(sql($node, q{SELECT '0000000000000Ezx'::muid}), '0000000000000Ezx', 'ids can still be read');
}

$node->append_conf('postgresql.conf', "shared_preload_libraries = 'muid'");
exhaust(10);
is(sql($node, q{SELECT count(*) FROM pg_shmem_allocations WHERE name = 'muid'}), 1,
	'preloading allocates the memory at server start');
is(sql_error($node, 'SELECT gen_muid()'), q(), 'so the generator works');

done_testing();
