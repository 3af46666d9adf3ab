# Checks the order of ids that many connections make at once.
package Order;

use strict;
use warnings;

use Exporter qw(import);
use MuidTest;
use Test::More;
use Time::HiRes qw(usleep);

our @EXPORT_OK = qw(check_order);

# A sequence is read before and after each id.  Where one's "ended" is below
# another's "began", it was made first.  The clock steps both ways meanwhile.
sub check_order
{
	my ($node, $connection, $name) = @_;
	sql($node, <<~'SQL');
		CREATE SEQUENCE tick;
		CREATE TABLE made (began bigint DEFAULT nextval('tick'), id muid DEFAULT gen_muid(), ended bigint DEFAULT nextval('tick'));
		SQL
	my $clients = start_pgbench($connection, 'INSERT INTO made SELECT FROM generate_series(1, 20)', qw(-c 8 -t 150));
	for (my $step = 0; $clients->pumpable; $step++)
	{
		set_clock($node, sprintf '%+d', (-3600, 0, -1, 2)[ $step % 4 ] + $step);
		$clients->reap_nb;
		usleep(50_000);
	}
	ok($clients->finish, "$name: all clients finish");
	my ($ids, $ns, $overlaps, $inversions) = split /[|]/, sql($node, <<~'SQL');
		SELECT count(DISTINCT id), count(DISTINCT (muid_inspect(id)).unix_ns),
		       count(*) FILTER (WHERE ended > began + 1), count(*) FILTER (WHERE latest_start > ended)
		FROM (SELECT *, max(began) OVER (ORDER BY id) AS latest_start FROM made) s
		SQL
	is("$ids $ns", '24000 24000', "$name: no nanosecond is used twice");
	is($inversions, 0, "$name: a later call returns more");
	cmp_ok($overlaps, '>', 0, "$name: the calls did overlap");
	return;
}

1;
