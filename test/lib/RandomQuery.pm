# Random queries on the time of an id, for the differential test.  Each gives
# one result, whatever its plan.  $1 to $3 are a timestamptz, a timestamp and a date.
package RandomQuery;

use strict;
use warnings;

use Exporter qw(import);
use RandomSchema;

our @EXPORT = qw(set_times random_arguments random_query random_settings);    ## no critic (ProhibitAutomaticExportation)

my @times;
my @far = (q('infinity'), q('-infinity'), q('4000-01-01 BC'), q('294276-12-31'), 'NULL');
my @locals = (@far, map { "'$_'" } '2026-03-08 02:30', '2026-11-01 01:30', '2026-09-06 00:00', '1970-01-01', '2321-09-25 13:06:13.925556');
my @days = (@far, map { "'$_'" } qw(5874897-12-31 2026-09-06 2026-06-01 1970-01-01 1969-12-31 2321-09-26));

# The views of RandomSchema that are a UNION ALL, and have the time as a column.
my $union = qr/united|stacked/;

# The literals that are compared with times.
sub set_times
{
	my @literals = @_;
	return @times = @literals;
}

sub random_arguments
{
	return join ', ', pick(@times), pick(@locals), pick(@days);
}

sub time_of
{
	my ($table, $alias) = @_;
	return pick("muid_time($alias.id)", "$alias.id::timestamptz", $table =~ $union ? ("$alias.created") x 3 : ());
}

sub instant
{
	return pick(pick(@times), sprintf q('2026-%02d-%02d 00:00+00'), 1 + rand 12, 1 + rand 28) . '::timestamptz';
}

# With $joined, it may be a column of "times m".
sub value
{
	my ($joined) = @_;
	return pick(
		(\&instant) x 6,
		sub { pick(@locals) . '::timestamp' },
		sub { pick(@days) . '::date' },
		sub { instant() . " - interval '" . int(rand 40) . " days'" },
		sub { '(SELECT t FROM times WHERE n = ' . int(rand 25) . ')' },
		qw($1 $2 $3), $joined ? (qw(m.t m.t m.local m.day), q(m.t + interval '1 day')) x 3 : ());
}

sub time_condition
{
	my ($table, $alias, $joined) = @_;
	my $time = time_of($table, $alias);
	my $operator = pick(qw(< <= = >= > <>));
	return pick(
		(sub { "$time $operator " . value($joined) }) x 5,
		sub { value($joined) . " $operator $time" },
		(sub { "$time " . pick('BETWEEN', 'BETWEEN', 'NOT BETWEEN', 'BETWEEN SYMMETRIC') . q( ) . value($joined) . ' AND ' . value($joined) }) x 2,
		sub { "$time " . pick('IS NULL', 'IS NOT NULL') },
		sub { "($time, $alias.k) $operator (" . value($joined) . ', 300)' },
		sub { "$time " . pick(q(=), q(=), $operator) . " $alias.stamp" });
}

# On the id itself, or on another column of a partition key.
sub plain_condition
{
	my ($alias, $joined) = @_;
	my $operator = pick(qw(< <= = >= >));
	my $id = sub { pick('muid_min', 'muid_max') . '(' . pick(\&instant, \&instant, '$1', $joined ? 'm.t' : ()) . ')' };
	return pick(
		("$alias.id IS NOT NULL") x 2,
		"$alias.id " . pick('IS NULL', "= $alias.id"),
		sub { "$alias.id $operator " . $id->() },
		sub { "$alias.id IN (" . $id->() . ', ' . $id->() . ')' },
		"$alias.tenant $operator 1",
		("$alias.k $operator " . pick(100, 250, 450, $joined ? 'm.n * 20' : ())) x 2);
}

sub condition
{
	my ($table, $alias, $joined, $depth) = @_;
	$depth //= 0;
	my $inner = sub { '(' . condition($table, $alias, $joined, $depth + 1) . ')' };
	my $plain = sub { plain_condition($alias, $joined) };
	my $timed = sub { time_condition($table, $alias, $joined) };
	return pick(
		($timed) x 5,
		($plain) x (2 * $depth),
		(sub { $timed->() . ' AND ' . $plain->() }) x 2,
		sub { $timed->() . ' OR ' . $plain->() . ' AND ' . $plain->() },
		$depth > 1 ? () : (
			(sub { $inner->() . ' AND ' . $inner->() }) x 2,
			(sub { $inner->() . ' OR ' . $inner->() }) x 2,
			sub { pick('NOT ' . $inner->(), $inner->() . ' IS NOT TRUE', $inner->() . ' IS NULL') }));
}

# Each selects only what its order determines.
sub ordered
{
	my ($table, $where) = @_;
	my $time = time_of($table, 'a');
	my @directions = (q(), q(), ' DESC', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST');
	my $direction = pick(@directions);
	my $keys = pick("$time$direction", "$time$direction, a.id$direction", "$time$direction, a.id" . pick(@directions),
		("$time$direction, a.k") x 2, "a.tenant, $time$direction");

	# The order of another column is the time's too, if the two are equal.
	if (chance(0.25))
	{
		$where = "$time = a.stamp AND ($where)";
		$keys = pick("a.stamp$direction", "a.stamp$direction, a.k");
	}
	my $columns = $keys =~ s/ DESC| NULLS \w+//gr;
	my $from = pick(("$table a") x 3, "times m LEFT JOIN $table a ON a.k = m.n * 27");
	my $sets = pick('ROLLUP', 'CUBE', 'GROUPING SETS');
	return pick(
		("SELECT $columns FROM $from WHERE $where ORDER BY $keys" . pick(q(), ' LIMIT 7')) x 3,
		"SELECT $columns FROM $from WHERE $where ORDER BY $keys FETCH FIRST 3 ROWS WITH TIES",
		"SELECT DISTINCT $columns FROM $from WHERE $where ORDER BY $keys LIMIT 7",
		"SELECT $columns, count(*) FROM $from WHERE $where GROUP BY $columns ORDER BY $keys",

		# Before 18, PostgreSQL may not sort these by a column that WHERE fixes.
		"SELECT * FROM (SELECT $columns, count(*) FROM $from WHERE $where GROUP BY $sets ($columns) ORDER BY $keys) s ORDER BY s::text",
		"SELECT rank() OVER (ORDER BY $keys) FROM $from WHERE $where ORDER BY $keys LIMIT 9",
		"SELECT * FROM (SELECT $time FROM $from WHERE $where ORDER BY 1$direction LIMIT 9) s ORDER BY 1 DESC",
		"SELECT min($time), max($time) FROM $table a WHERE $where",
		"SELECT max(a.id) FROM $table a WHERE $where");
}

my $sum = 'count(*), sum(a.k)';

sub joined
{
	my ($table, $other, $where, $on) = @_;
	my $join = pick('JOIN', 'LEFT JOIN', 'RIGHT JOIN');
	my ($time, $other_time) = (time_of($table, 'a'), time_of($other, 'b'));
	my $lateral = pick("SELECT a.k FROM $table a WHERE $on", "SELECT a.k FROM $table a WHERE $on ORDER BY $time DESC, a.k LIMIT 2");
	return pick(
		("SELECT $sum, sum(m.n) FROM times m $join $table a ON $on") x 2,
		"SELECT $sum FROM times m $join $table a ON a.k % 9 = m.n WHERE $on",
		"SELECT $sum, sum(m.n) FROM times m FULL JOIN $table a ON a.k % 30 = m.n AND ($on) WHERE $where",
		"SELECT $sum, sum(b.k) FROM times m LEFT JOIN $table a ON ($on) AND a.k < 40 LEFT JOIN $other b ON $other_time = $time",
		"SELECT $sum, sum(b.k) FROM $table a $join $other b ON " . pick('a.id = b.id', "$time = $other_time") . " WHERE $where",
		"SELECT $sum, sum(m.n) FROM times m " . pick('JOIN', 'LEFT JOIN') . " LATERAL ($lateral) a ON true",
		"SELECT sum(n) FROM times m WHERE " . pick(q(), 'NOT ') . "EXISTS (SELECT FROM $table a WHERE $on)",
		"SELECT (SELECT max($time) FROM $table a WHERE $on) FROM times m ORDER BY n");
}

sub changing
{
	my ($table, $where, $on) = @_;
	my $one_row = '(SELECT * FROM times WHERE n = ' . int(rand 25) . ') m';
	return pick(
		"WITH a AS (DELETE FROM $table a WHERE $where RETURNING k) SELECT $sum FROM a",
		"WITH a AS (UPDATE $table a SET stamp = NULL FROM times m WHERE $on RETURNING k) SELECT $sum FROM a",
		"MERGE INTO $table a USING $one_row ON $on WHEN MATCHED THEN " . pick('DELETE', 'UPDATE SET stamp = NULL'),
		"MERGE INTO times m USING (SELECT * FROM $table a WHERE $where) a ON a.k = m.n * 27 WHEN MATCHED THEN DELETE");
}

# A query on two of the tables.  Those in the second list are never changed.
sub random_query
{
	my ($tables, $read_only) = @_;
	my ($table, $other) = (pick(@{$tables}), pick(@{$tables}));
	my ($where, $on) = (condition($table, 'a'), condition($table, 'a', 1));
	my $time = time_of($table, 'a');
	return pick(
		("SELECT $sum FROM $table a WHERE $where") x 6,
		"SELECT $sum FROM $table a GROUP BY GROUPING SETS (($time), (a.tenant), ()) HAVING $time " . pick('IS NULL', '< ' . value()) . ' ORDER BY 1, 2',
		(sub { ordered($table, pick($where, $where, 'true')) }) x 6,
		(sub { joined($table, $other, $where, $on) }) x 7,
		(grep { $_ eq $table } @{$read_only}) ? () : (sub { changing($table, $where, $on) }) x 3);
}

sub random_settings
{
	return join q(), "SET timezone = '" . pick(qw(UTC America/New_York America/Santiago Australia/Lord_Howe)) . "';",
	  'SET plan_cache_mode = ' . pick(qw(force_generic_plan force_custom_plan)) . ';',
	  'SET constraint_exclusion = ' . pick(qw(partition partition on)) . ';',
	  (map { "SET enable_$_ = " . pick(qw(on off)) . ';' }
		  qw(seqscan bitmapscan sort hashjoin hashagg material partitionwise_join partitionwise_aggregate)),
	  'SET parallel_setup_cost = ' . (chance(0.05) ? 0 : 1000) . ';';
}

1;
