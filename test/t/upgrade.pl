#!/usr/bin/perl
# pg_upgrade to 18, with every kind of index and partition.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

plan skip_all => 'pg_upgrade is tested on builds from conda-forge, which need micromamba'
  if !$ENV{MUID_UPGRADE_OLD};

my %node;
for my $end (qw(OLD NEW))
{
	my $path = $ENV{"MUID_UPGRADE_$end"};
	$node{$end} = PostgreSQL::Test::Cluster->new(lc $end, install_path => $path);
	$node{$end}->init(extra => [qw(--data-checksums --encoding=UTF8 --no-locale)]);
}
my ($old, $new) = @node{qw(OLD NEW)};

$old->start;
sql($old, 'CREATE EXTENSION muid; CREATE EXTENSION amcheck');
sql($old, slurp_file("$ENV{MUID_SOURCE}/test/lib/schema.sql"));
my $digest = sql($old, 'TABLE digest');
my $id = sql($old, 'SELECT id FROM recent OFFSET 2500 LIMIT 1');
$old->stop;

$new->command_ok(
	[
		'pg_upgrade', '--no-sync', '-s', $new->host,
		'-b', "$ENV{MUID_UPGRADE_OLD}/bin", '-d', $old->data_dir, '-p', $old->port,
		'-B', "$ENV{MUID_UPGRADE_NEW}/bin", '-D', $new->data_dir, '-P', $new->port
	],
	'pg_upgrade from ' . $old->pg_version);
$new->start;
is(sql($new, 'TABLE digest'), $digest, 'the rows are whole');
sql($new, 'ALTER EXTENSION amcheck UPDATE');
is(sql($new, <<~'SQL'), 4, 'amcheck passes');
	SELECT count(*) FROM (
	    SELECT bt_index_parent_check(i, true) FROM unnest('{ids_pkey, hashed_0_pkey, hashed_1_pkey}'::regclass[]) i
	    UNION ALL SELECT gin_index_check('by_gin')) AS checked
	SQL
is(sql($new, 'SELECT count(*) FROM ids i, LATERAL (SELECT FROM hashed h WHERE h.id = i.id OFFSET 0) AS found'),
	5003, 'each row is in the hash partition where it is looked for');

my @indexes = qw(by_hash by_gist by_gin by_minmax by_multi by_bloom);
for my $index (@indexes)
{
	my $query = "SELECT count(*) FROM ids WHERE id = '$id'";
	my $others = join ', ', grep { $_ ne $index } @indexes;
	like(sql($new, <<~"SQL"), qr/ $index\b.*\n1\z/s, "$index finds its row");
		BEGIN; SET enable_seqscan = off;
		ALTER TABLE ids DROP CONSTRAINT ids_pkey CASCADE; DROP INDEX $others;
		EXPLAIN $query; $query; ROLLBACK;
		SQL
}

my $temporal = 'CREATE TABLE rates (room muid, during int4range, PRIMARY KEY (room, during WITHOUT OVERLAPS))';
if ($old->pg_version < 18)
{
	isnt(sql_error($new, $temporal), q(), 'a temporal key needs the documented step');
	sql($new, scalar doc_sql('POSTGRES.md', 'Upgrading to PostgreSQL 18'));
}
is(sql_error($new, $temporal), q(), 'a temporal key works');

done_testing();
