#!/usr/bin/perl
# pg_upgrade, with every kind of index and partition.
use strict;
use warnings;

use MuidTest;
use StoredData;
use Test::More;
use Upgrade qw(old_and_new_nodes upgrade);

my ($old, $new) = old_and_new_nodes();
$old->start;
sql($old, 'CREATE EXTENSION muid; CREATE DATABASE behind');
sql($old, q{CREATE EXTENSION muid VERSION '1.0'}, 'behind');
my $digest = store_data($old);
check_domain($old, 'before pg_upgrade');

upgrade($old, $new);
check_data($new, $digest, 'after pg_upgrade');
check_domain($new, 'after pg_upgrade');

if ($new->pg_version->major >= 18)
{
	my $temporal = 'CREATE TABLE rates (room muid, during int4range, PRIMARY KEY (room, during WITHOUT OVERLAPS))';
	if ($old->pg_version->major < 18)
	{
		like(sql_error($new, $temporal), qr/could not identify an equality operator/, 'a temporal key needs the documented step');
		sql($new, scalar doc_sql('POSTGRES.md', 'Upgrading PostgreSQL'));
	}
	is(sql_error($new, $temporal), q(), 'a temporal key works');
	is(sql_error($new, "ALTER EXTENSION muid UPDATE; $temporal", 'behind'), q(), 'an update from 1.0 takes that step itself');
}

done_testing();
