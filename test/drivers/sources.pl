#!/usr/bin/perl
# The imports, on ids fresh from each kind's own libraries.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $count = 2000;
my $here = "$source/test/drivers/sources";
my $rows = join q(), map { (run_command([ @{$_}, $count ]))[0] . "\n" } [ 'node', "$here/make.js" ],
  [ 'env', 'GO111MODULE=off', 'GOPATH=/usr/share/gocode', '/usr/bin/go', 'run', "$here/make.go" ];
my %imports = (
	uuid => 'muid_from_ulid(id::uuid)',
	uuidv7 => 'muid_from_ulid(id::uuid)',
	snowflake => q{muid_from_snowflake(id::bigint, '2015-01-01 00:00+00')},
	map { $_ => "muid_from_$_(id)" } qw(ulid typeid objectid ksuid));

my $node = new_icu_node('main');
$node->start;
for my $edition (@editions)
{
	sql($node, "CREATE DATABASE $edition");
	add_edition($node, $edition, $edition);
	sql($node, "CREATE TABLE made (library text, n int, id text, ms bigint); COPY made FROM STDIN;\n$rows\\.\n", $edition);
	for my $library (sort keys %imports)
	{
		my $unit = $library =~ /objectid|ksuid/ ? 'second' : 'millisecond';
		my $imported = "(SELECT *, $imports{$library} AS new FROM made WHERE library = '$library' OFFSET 0) AS imported";
		is(sql($node, <<~"SQL", $edition), "$count|t", "$library, $edition: the ids stay distinct, and keep their time");
			SELECT count(DISTINCT new), bool_and(extract(epoch FROM date_trunc('$unit', muid_time(new))) * 1000 = ms) FROM $imported
			SQL
		next if $library !~ /ulid|objectid|snowflake/;

		# A counter may wrap once.
		cmp_ok(sql($node, "SELECT count(*) FROM (SELECT new < lag(new) OVER (ORDER BY n) FROM $imported) AS t (back) WHERE back", $edition),
			'<=', $library eq 'snowflake' ? 0 : 1, "$library, $edition: and their order");
	}
}

done_testing();
