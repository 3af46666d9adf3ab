#!/usr/bin/perl
# Random queries give the same rows with planning by time on and off.
# $MUID_SEED and $MUID_QUERIES choose another or a longer run.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

srand($ENV{MUID_SEED} // 1);
my $count = $ENV{MUID_QUERIES} // 1500;

my $node = start_muid('main', 'log_statement = none', 'min_parallel_table_scan_size = 0', 'min_parallel_index_scan_size = 0');
sql($node, slurp_file("$source/test/lib/differential.sql"));
my @times = split /\n/, sql($node, 'SELECT quote_nullable(t) FROM times ORDER BY n');
my @far = (q('infinity'), q('-infinity'), q('4000-01-01 BC'), q('294276-12-31'), 'NULL');
my @locals = (@far, map { "'$_'" } '2026-03-08 02:30', '2026-11-01 01:30', '2026-09-06 00:00', '1970-01-01', '2321-09-25 13:06:13.925556');
my @days = (@far, map { "'$_'" } qw(5874897-12-31 2026-09-06 2026-06-01 1970-01-01 1969-12-31 2321-09-26));
my @tables = qw(plain tenants blocks ranged nested inherited guarded barred united stacked);

sub pick
{
	my @choices = @_;
	my $choice = $choices[ rand @choices ];
	return ref $choice ? $choice->() : $choice;
}

sub time_of
{
	my ($table, $alias) = @_;
	return pick("muid_time($alias.id)", "$alias.id::timestamptz", $table =~ /united|stacked/ ? ("$alias.created") x 3 : ());
}

# With $joined, it may be a column of "times m".
sub value
{
	my ($joined) = @_;
	return pick(
		(sub { pick(@times) . '::timestamptz' }) x 3,
		sub { pick(@locals) . '::timestamp' },
		sub { pick(@days) . '::date' },
		sub { "now() - interval '" . int(rand 400) . " days'" },
		sub { '(SELECT t FROM times WHERE n = ' . int(rand 25) . ')' },
		qw($1 $2 $3), $joined ? (qw(m.t m.t m.local m.day), q(m.t + interval '1 day')) x 3 : ());
}

sub condition
{
	my ($table, $alias, $joined, $depth) = @_;
	my $time = time_of($table, $alias);
	my $operator = pick(qw(< <= = >= > <>));
	my $inner = sub { '(' . condition($table, $alias, $joined, ($depth // 0) + 1) . ')' };
	return pick(
		(sub { "$time $operator " . value($joined) }) x 4,
		sub { value($joined) . " $operator $time" },
		sub { "$time " . pick('BETWEEN', 'NOT BETWEEN', 'BETWEEN SYMMETRIC') . q( ) . value($joined) . ' AND ' . value($joined) },
		sub { "$time " . pick('IS NULL', 'IS NOT NULL') },
		sub { "($time, $alias.k) $operator (" . value($joined) . ', 300)' },
		sub { pick("$alias.tenant = 1", "$alias.id > muid_min(" . pick(@times) . ')') },
		($depth // 0) > 1 ? () : (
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
		"$time$direction, a.k", "a.tenant, $time$direction");
	my $columns = $keys =~ s/ DESC| NULLS \w+//gr;
	my $from = pick(("$table a") x 3, "times m LEFT JOIN $table a ON a.k = m.n * 27");
	return pick(
		("SELECT $columns FROM $from WHERE $where ORDER BY $keys LIMIT 7") x 2,
		"SELECT $columns FROM $from WHERE $where ORDER BY $keys FETCH FIRST 3 ROWS WITH TIES",
		"SELECT DISTINCT $columns FROM $from WHERE $where ORDER BY $keys LIMIT 7",
		"SELECT $columns, count(*) FROM $from WHERE $where GROUP BY $columns ORDER BY $keys",
		"SELECT rank() OVER (ORDER BY $keys) FROM $from WHERE $where ORDER BY $keys LIMIT 9",
		"SELECT * FROM (SELECT $time FROM $from WHERE $where ORDER BY 1$direction LIMIT 9) s ORDER BY 1 DESC",
		"SELECT min($time), max($time) FROM $table a WHERE $where");
}

sub query
{
	my ($table, $other) = (pick(@tables), pick(@tables));
	my ($where, $on) = (condition($table, 'a'), condition($table, 'a', 1));
	my $join = pick('JOIN', 'LEFT JOIN', 'RIGHT JOIN');
	my $sum = 'count(*), sum(a.k)';
	return pick(
		("SELECT $sum FROM $table a WHERE $where") x 3,
		(sub { ordered($table, pick($where, 'true')) }) x 4,
		("SELECT $sum, sum(m.n) FROM times m $join $table a ON $on") x 2,
		"SELECT $sum FROM times m $join $table a ON a.k % 9 = m.n WHERE $on",
		"SELECT $sum, sum(m.n) FROM times m FULL JOIN $table a ON a.k % 30 = m.n AND ($on) WHERE $where",
		"SELECT $sum, sum(b.k) FROM times m LEFT JOIN $table a ON ($on) AND a.k < 40 LEFT JOIN $other b ON "
		  . time_of($other, 'b') . ' = ' . time_of($table, 'a'),
		"SELECT sum(n) FROM times m WHERE " . pick(q(), 'NOT ') . "EXISTS (SELECT FROM $table a WHERE $on)",
		"SELECT (SELECT max(@{[ time_of($table, 'a') ]}) FROM $table a WHERE $on) FROM times m ORDER BY n",
		$table =~ /united|stacked/ ? () : (
			"WITH a AS (DELETE FROM $table a WHERE $where RETURNING k) SELECT $sum FROM a",
			"WITH a AS (UPDATE $table a SET k = -k FROM times m WHERE $on RETURNING k) SELECT $sum FROM a"));
}

sub settings
{
	return join q(), "SET timezone = '" . pick(qw(UTC America/New_York America/Santiago Australia/Lord_Howe)) . "';",
	  'SET plan_cache_mode = ' . pick(qw(force_generic_plan force_custom_plan)) . ';',
	  (map { "SET enable_$_ = " . pick(qw(on off)) . ';' } qw(seqscan bitmapscan sort hashjoin material partitionwise_join)),
	  'SET parallel_setup_cost = ' . (rand() < 0.1 ? 0 : 1000) . ';';
}

sub run
{
	my ($name) = @_;
	my $script = join "\n", 'SET ROLE app;', map {
		settings() . ' SELECT compare($q$' . query() . '$q$, $q$' . join(', ', pick(@times), pick(@locals), pick(@days)) . '$q$);'
	} 1 .. $count;
	my @outcomes = split /\n/, sql($node, "GRANT ALL ON ALL TABLES IN SCHEMA public TO app; ANALYZE; $script");
	is_deeply([ grep { /^WRONG/ } @outcomes ], [], "$name: no result changes") or diag join "\n", grep { /^WRONG/ } @outcomes;
	return cmp_ok(scalar(grep { $_ eq 'replanned' } @outcomes), '>', $count / 2, "$name: most plans do");
}

sql($node, 'CREATE ROLE app');
run('conditions replaced');

# With these in the database, conditions are kept beside the derived ones.
sql($node, <<~'SQL');
	CREATE INDEX ON plain (muid_time(id));
	CREATE INDEX ON blocks (k) WHERE muid_time(id) >= '2026-06-01 00:00+00';
	CREATE INDEX ON guarded (k) WHERE id >= muid_min('2026-06-01 00:00+00');
	CREATE INDEX ON ranged_middle (tenant, muid_time(id));
	ALTER TABLE inherited_child ADD CHECK (muid_time(id) >= 'epoch');
	CREATE TABLE timed (LIKE plain) PARTITION BY RANGE (muid_time(id));
	CREATE TABLE timed_old PARTITION OF timed FOR VALUES FROM (MINVALUE) TO ('2026-06-01 00:00+00');
	CREATE TABLE timed_rest PARTITION OF timed FOR VALUES FROM ('2026-06-01 00:00+00') TO (MAXVALUE);
	CREATE INDEX ON timed (id);
	INSERT INTO timed TABLE ranged;
	SQL
push @tables, 'timed';
run('conditions kept');

done_testing();
