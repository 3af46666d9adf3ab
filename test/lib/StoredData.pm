# Data in every kind of index and partition, and the check that it is whole.
package StoredData;

use strict;
use warnings;

use Carp qw(croak);
use Exporter qw(import);
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT = qw(store_data check_data check_domain);    ## no critic (ProhibitAutomaticExportation)

# Returns the digest that check_data expects.
sub store_data
{
	my ($node, $database) = @_;
	my $digest = sql($node, slurp_file("$source/test/lib/schema.sql") . 'TABLE digest', $database) =~ s/.*\n//sr;
	croak "the digest is $digest" if $digest !~ /^30017[|]/;
	return $digest;
}

sub check_data
{
	my ($node, $digest, $when, $database) = @_;
	is(sql($node, 'TABLE digest', $database), $digest, "$when: the rows are whole");
	is(sql($node, <<~'SQL', $database), 3, "$when: amcheck passes");
		BEGIN; CREATE EXTENSION amcheck;
		SELECT count(bt_index_parent_check(i, true)::text)
		FROM unnest('{ids_pkey, hashed_0_pkey, hashed_1_pkey}'::regclass[]) i;
		ROLLBACK;
		SQL
	is(sql($node, 'SELECT count(*) FROM ids i, LATERAL (SELECT FROM hashed h WHERE h.id = i.id OFFSET 0) AS found', $database),
		5003, "$when: each row is in the hash partition where it is looked for");

	my $id = sql($node, 'SELECT id FROM recent OFFSET 2500 LIMIT 1', $database);
	my $query = "SELECT count(*) FROM ids WHERE id = '$id'";
	my @indexes = qw(by_hash by_gist by_gin by_minmax by_multi by_bloom);
	for my $index (@indexes)
	{
		my $others = join ', ', grep { $_ ne $index } @indexes;
		like(sql($node, <<~"SQL", $database), qr/ $index\b.*\n1\z/s, "$when: $index finds its row");
			BEGIN; SET enable_seqscan = off;
			ALTER TABLE ids DROP CONSTRAINT ids_pkey CASCADE; DROP INDEX $others;
			EXPLAIN $query; $query; ROLLBACK;
			SQL
	}
	return;
}

# The rows stay, so a later call also reads what an earlier one has indexed.
# Two of the 5,003 ids are that late.
sub check_domain
{
	my ($node, $when, $database) = @_;
	return is(sql($node, <<~'SQL', $database), 't', "$when: BRIN works on a domain");
		INSERT INTO on_domain SELECT id FROM ids;
		VACUUM on_domain;
		SET enable_seqscan = off;
		SELECT count(*) * 5003 = 2 * (SELECT count(*) FROM on_domain) FROM on_domain WHERE id > muid_min('2299-01-01');
		SQL
}

1;
