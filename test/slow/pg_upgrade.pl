#!/usr/bin/perl
# pg_upgrade, with every kind of index and partition: to the server whose
# pg_config is $MUID_UPGRADE_TO, or else to the tested one.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use StoredData;
use Test::More;

my @newer = $ENV{MUID_UPGRADE_TO} ? (install_path => copy_postgres($ENV{MUID_UPGRADE_TO})) : ();
install_muid($newer[1]) if @newer;
my $old = PostgreSQL::Test::Cluster->new('old');
my $new = PostgreSQL::Test::Cluster->new('new', @newer);
$_->init(extra => [qw(--data-checksums --encoding=UTF8 --no-locale)]) for $old, $new;

$old->start;
sql($old, 'CREATE EXTENSION muid; CREATE DATABASE behind');
sql($old, q{CREATE EXTENSION muid VERSION '1.0'}, 'behind');
my $digest = store_data($old);
check_domain($old, 'before pg_upgrade');
$old->stop;

chdir $new->basedir or die "chdir: $!\n";
$new->command_ok(
	[
		'pg_upgrade', '--no-sync', '-s', $new->host,
		'-b', $old->config_data('--bindir'), '-d', $old->data_dir, '-p', $old->port,
		'-B', $new->config_data('--bindir'), '-D', $new->data_dir, '-P', $new->port
	],
	'pg_upgrade from ' . $old->pg_version . ' to ' . $new->pg_version)
  or diag map { slurp_file($_) =~ /(.*ERROR:.*\n)/g } glob $new->data_dir . '/pg_upgrade_output.d/*/log/*';
$new->start;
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
