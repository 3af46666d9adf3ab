#!/usr/bin/perl
# muid_maintain_partitions, on a clock that the test sets.
use strict;
use warnings;

use MuidTest;
use Test::More;

need_faketime();

my $node = new_node('main', "timezone = 'Asia/Kathmandu'");
set_clock($node, '2026-01-01 00:00:00');
start_node($node);
add_edition($node, $edition);

sub as_owner
{
	my ($query) = @_;
	return sql($node, "SET ROLE owner; $query");
}

sub new_log
{
	my ($more) = @_;
	sql($node, 'DROP TABLE IF EXISTS log, refs CASCADE');
	return as_owner('CREATE TABLE log (id muid PRIMARY KEY, line text) PARTITION BY RANGE (id);' . ($more // q()));
}

# The time is UTC.
sub maintain
{
	my ($time, $arguments) = @_;
	set_clock($node, "$time:00");
	return as_owner("SELECT string_agg(action || ' ' || partition, ', ') FROM muid_maintain_partitions('log', $arguments)");
}

# The bounds in UTC, and "gap" where partitions do not touch.
sub bounds
{
	my $ranges = sql($node, <<~'SQL');
		SELECT to_char(since AT TIME ZONE 'UTC', 'MM-DD HH24:MI'), to_char(until AT TIME ZONE 'UTC', 'MM-DD HH24:MI')
		FROM muid_partitions('log') WHERE since IS NOT NULL
		SQL
	return $ranges =~ s/(?<=[|])([^|\n]+)\n\1/$1/gr =~ s/\n/|gap|/gr =~ s/[|]/, /gr;
}

for my $case (
	[ '2026-11-15 12:00', q('1 month', '2 months'), '11-01 00:00, 12-01 00:00, 01-01 00:00, 02-01 00:00' ],
	[ '2026-11-15 12:00', q('3 months', '0'), '10-01 00:00, 01-01 00:00' ],
	[ '2026-11-15 12:00', q('1 year', '0', zone => 'Europe/Berlin'), '12-31 23:00, 12-31 23:00' ],
	[ '2026-11-15 12:00', q('1 week', '1 day'), '11-09 00:00, 11-16 00:00, 11-23 00:00' ],
	[ '2026-11-15 12:00', q('24 hours', '12 hours'), '11-15 00:00, 11-16 00:00, 11-17 00:00' ],
	[ '2026-11-15 12:00', q('6 hours', '1 hour', zone => 'Asia/Kolkata'), '11-15 06:30, 11-15 12:30, 11-15 18:30' ],

	# Days without a midnight, and the hours that summer time skips and repeats.
	[ '2026-09-05 12:00', q('1 day', '2 days', zone => 'America/Santiago'), '09-05 04:00, 09-06 04:00, 09-07 03:00, 09-08 03:00' ],
	[ '2026-09-06 12:00', q('1 day', '1 day', zone => 'America/Santiago'), '09-06 04:00, 09-07 03:00, 09-08 03:00' ],
	[ '2023-10-15 12:00', q('1 month', '1 month', zone => 'America/Asuncion'), '10-01 04:00, 11-01 03:00, 12-01 03:00' ],
	[ '2026-03-29 00:30', q('1 hour', '1 hour', zone => 'Europe/Berlin'), '03-29 00:00, 03-29 01:00, 03-29 02:00' ],
	[ '2026-10-25 00:30', q('1 hour', '1 hour', zone => 'Europe/Berlin'), '10-24 23:00, 10-25 01:00, 10-25 02:00' ])
{
	my ($time, $arguments, $expected) = @{$case};
	new_log();
	maintain($time, $arguments);
	is(bounds(), $expected, "$arguments at $time");
	is(maintain($time, $arguments), q(), 'a second call does nothing');
}

new_log();
my $monthly = q('1 month', '1 month', '2 months');
is(maintain('2026-01-10 00:00', $monthly), 'created log_2026_01, created log_2026_02', 'the first call starts now');
is(maintain('2026-03-31 23:59', $monthly), 'created log_2026_03, created log_2026_04', 'a later one at the last bound');
is(maintain('2026-04-01 00:00', $monthly), 'created log_2026_05, dropped log_2026_01', 'and drops what is wholly older');
is(maintain('2036-04-01 00:00', $monthly) =~ tr/,//, 7, 'after a long pause, it creates only what it keeps');
is(as_owner(q{SELECT count(*) FROM muid_maintain_partitions('log', '1 month', '0'); SHOW timezone}),
	"0\nAsia/Kathmandu", "the session's zone stays");

# muid_add_partitions, started on a day without a midnight, makes all days start at 01:00.
new_log(<<~'SQL');
	SET timezone = 'America/Santiago';
	SELECT muid_add_partitions('log', '2026-09-06', '2026-09-08', '1 day');
	CREATE TABLE far PARTITION OF log FOR VALUES FROM (muid_min('2026-09-10 12:00+00')) TO (MAXVALUE);
	SQL
maintain('2026-09-07 12:00', q('1 day', '1 week', zone => 'America/Santiago'));
is(bounds(), '09-06 04:00, 09-07 04:00, 09-08 04:00, 09-09 03:00, 09-10 03:00, 09-10 12:00, ', 'odd bounds are brought into line');

# Rows in a default partition of another layout, with all that could act on them.
my $rows = q{INSERT INTO log SELECT muid_min(day), repeat(md5(day::text), 9999)
             FROM unnest('{2025-06-01, 2026-01-20, 2026-02-20, 2026-01-21, 2027-01-01}'::timestamptz[]) day;};
my $with_default = "CREATE TABLE rest PARTITION OF log DEFAULT; $rows";
my $guarded = <<~"SQL";
	CREATE TABLE rest (gone int, line text, id muid NOT NULL);
	ALTER TABLE rest DROP gone, ALTER line SET STORAGE external;
	ALTER TABLE log ATTACH PARTITION rest DEFAULT;
	$rows
	CREATE INDEX ON log (length(line));
	SQL
as_owner(q{CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE $$fired$$; END'});
my @watchers = (
	'CREATE TABLE refs (id muid REFERENCES log ON DELETE CASCADE); INSERT INTO refs SELECT id FROM log;',
	'CREATE TRIGGER each_row BEFORE INSERT OR DELETE ON log FOR EACH ROW EXECUTE FUNCTION fail();'
	  . 'ALTER TABLE log ENABLE ALWAYS TRIGGER each_row;',
	'CREATE TRIGGER once AFTER INSERT OR DELETE ON rest EXECUTE FUNCTION fail();',
	'CREATE RULE stay AS ON DELETE TO rest DO INSTEAD NOTHING;',
	'ALTER TABLE rest ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;');

# The SQL edition moves no rows.
my $moves = $edition eq 'extension';
my $digest = q{SELECT count(*), md5(string_agg(id || line, '' ORDER BY id)) FROM log};
my $filled = 'created log_2026_01, filled log_2026_01, created log_2026_02, filled log_2026_02, created log_2026_03';
my $before = new_log("$guarded $digest");
if ($moves)
{
	as_owner("CREATE TRIGGER above BEFORE INSERT OR DELETE ON log EXECUTE FUNCTION fail(); @watchers");
	is(maintain('2026-01-10 00:00', q('1 month', '2 months')), $filled, 'rows are moved');
}
else
{
	new_log("SET timezone = UTC; SELECT muid_add_partitions('log', '2026-01-01', '2026-04-01', '1 month'); RESET timezone; $guarded $watchers[0]");
}
is(sql($node, "VACUUM rest; $digest"), $before, 'whole');
is(sql($node, q{SET enable_seqscan = off; SELECT string_agg(log.tableoid::regclass::text, ' ' ORDER BY id) FROM refs JOIN log USING (id)}),
	'rest log_2026_01 log_2026_01 log_2026_02 rest', 'to their partitions and indexes, and still referred to');
is(sql($node, 'SET enable_seqscan = off; SELECT count(*) FROM log WHERE length(line) > 0'), 5, 'every index has them');

set_clock($node, '2026-03-10 00:00:00');
my $drop = q{SELECT muid_maintain_partitions('log', '1 month', '1 month', '1 month')};

sub drop_with_messages
{
	my (undef, $output, $messages) = $node->psql('postgres', "\\set VERBOSITY verbose\n$drop");
	return "$output\n$messages";
}
like(drop_with_messages(), qr/\A[(]log_2026_04,created[)]\n[^\n]*WARNING:  23503: could not drop partition log_2026_01: .*DETAIL: .*"refs"/s,
	'a partition that is referred to is not dropped, but the next is created');
is(bounds(), '01-01 00:00, 02-01 00:00, 03-01 00:00, 04-01 00:00, 05-01 00:00', 'and stays');
like(sql_error($node, $drop), qr/ERROR:  23503/, 'with nothing to create, that is an error');

set_clock($node, '2026-05-10 00:00:00');
sql($node, "DELETE FROM refs WHERE muid_time(id) >= '2026-02-01'; CREATE VIEW march AS TABLE log_2026_03");
like(drop_with_messages(), qr/06,created[)]\n[(]log_2026_02,dropped[)]\n.*23503: .* log_2026_01: .*2BP01: .* log_2026_03: /s,
	'those that can be dropped are, whatever holds the others');
is(bounds(), '01-01 00:00, 02-01 00:00, gap, 03-01 00:00, 04-01 00:00, 05-01 00:00, 06-01 00:00, 07-01 00:00', 'and the others stay attached');
sql($node, 'DELETE FROM refs; DROP VIEW march');
is(sql($node, $drop), "(log_2026_01,dropped)\n(log_2026_03,dropped)", 'until nothing holds them');

# What the owner's call prints, and then its messages.
sub with_messages
{
	my ($time, $arguments) = @_;
	set_clock($node, "$time:00");
	my (undef, $output, $messages) = $node->psql('postgres', <<~"SQL");
		\\set VERBOSITY verbose
		SET ROLE owner;
		SELECT string_agg(action || ' ' || partition, ', ') FROM muid_maintain_partitions('log', $arguments)
		SQL
	return "$output\n$messages";
}

sub left_out
{
	my ($month, $cause) = @_;
	$cause = qr/older snapshots would miss them/ if !$moves;
	return qr/\n[^\n]*WARNING:  55000: cannot move rows [^\n]*"log"\nDETAIL: [^\n]*$cause[^\n]* left out is \[$month-01 00:00:00/;
}

my @january = ('2026-01-10 00:00', q('1 month', '2 months'));
my $slot = q{SELECT pg_create_logical_replication_slot('decoder', 'test_decoding')};
my $drop_slot = q{SELECT pg_drop_replication_slot('decoder')};
for my $case (
	[ $with_default, qr/slot "decoder"/, $slot, $drop_slot ],
	[ "$with_default CREATE TABLE refs (id muid REFERENCES rest)", qr/refs_id_fkey/ ],
	[ "$with_default ALTER TABLE log ADD CONSTRAINT short CHECK (line < '') NOT VALID", qr/"short"/ ],
	[ "CREATE TABLE rest PARTITION OF log DEFAULT PARTITION BY LIST (id); CREATE TABLE leaf PARTITION OF rest DEFAULT; $rows", qr/partitioned/ ],
	[ $with_default, qr/published/, 'CREATE PUBLICATION changes FOR TABLE log' ],
	[   "$with_default ALTER TABLE log ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;"
		  . 'ALTER TABLE rest ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY',
		qr/slot "decoder"/, $slot, $drop_slot
	])
{
	my ($setup, $cause, $start, $end) = @{$case};
	my $warning = left_out('2026-01', $cause);
	new_log($setup);
	sql($node, $start) if $start;
	like(with_messages(@january), qr/\Acreated log_2026_03$warning/, "$cause: ranges with rows are left out, and the others are created");
	like(with_messages(@january), qr/\A$warning/, 'the next call says so again');
	is(sql($node, "$digest WHERE tableoid::regclass::text IN ('rest', 'leaf')"), $before, 'and the rows stay');
	sql($node, $end) if $end;
}

# February is left out, and time passes it.
new_log(q{CREATE TABLE rest PARTITION OF log DEFAULT; INSERT INTO log VALUES (muid_min('2026-02-01 UTC')), (muid_max('2026-02-28 23:59:59.999999 UTC'))});
sql($node, $slot);
my $february = left_out('2026-02', qr/slot "decoder"/);
like(with_messages(@january), qr/\Acreated log_2026_01, created log_2026_03$february/, 'rows at the very ends of a range keep out only that one');
like(with_messages('2026-04-10 00:00', q('1 month', '0')), qr/\Acreated log_2026_04$february/, 'a range that has passed is still reported');
is(with_messages('2026-04-10 00:00', q('1 month', '0', '1 month')), "dropped log_2026_01\n", 'until it has expired');
is(sql($node, 'SELECT count(*) FROM rest'), 2, 'which does not drop its rows');

new_log(<<~'SQL');
	SET timezone = UTC;
	CREATE TABLE rest PARTITION OF log DEFAULT;
	SELECT muid_add_partitions('log', '2025-10-01', '2025-12-01', '1 month');
	INSERT INTO log VALUES (muid_min('2026-02-10'));
	SQL
like(with_messages('2026-03-10 00:00', q('1 month', '0', '4 months')),
	qr/\Acreated log_2025_12, created log_2026_01, created log_2026_03, dropped log_2025_10$february/, 'a range that is left out stops no drop');
sql($node, "$drop_slot, pg_create_logical_replication_slot('subscriber', 'pgoutput')");
like(with_messages('2026-03-10 00:00', q('1 month', '0')), $moves ? qr/\Acreated log_2026_02, filled log_2026_02\n\z/ : qr/\A$february/,
	'the extension fills it later, beside a slot that shows only what is published');

if ($moves)
{
	# The rows of January break an index that only new partitions get.
	new_log("$with_default CREATE INDEX ON ONLY log ((1 / (id >= muid_min('2026-02-01 UTC'))::int))");
	my $failed = left_out('2026-01', qr/Moving them failed: division by zero/);
	like(with_messages(@january), qr/\Acreated log_2026_02, filled log_2026_02, created log_2026_03$failed/, 'a move that fails leaves out only its range');
	is(sql($node, $digest), $before, 'and loses no row');
}
if ($moves && $node->pg_version->major >= 18)
{
	new_log("$with_default ALTER TABLE log ADD CHECK (line < '') NOT ENFORCED; CREATE TABLE refs (id muid REFERENCES rest NOT ENFORCED)");
	is(maintain(@january), $filled, 'constraints that are not enforced stop no move');
}

new_log();
for my $case (
	[ q('1 day', '1 day', '0'), qr/22023: "keep" must be positive/ ],
	[ q('1 day', '1 day', '-1 day'), qr/22023: "keep" must be positive/ ],
	[ q('1 day', '-1 day'), qr/22023: "ahead" must not be negative/ ],
	(map { [ "'$_', '1 day'", qr/22023: step does not follow/ ] } '0', '-1 month', '1 month 1 day', '5 hours', '36 hours', '1 ms', '101 years'),
	[ q('1 day', '1 day', zone => 'Mars/Olympus'), qr/22023: .*Mars/ ],
	[ q('1 day', NULL), qr/22004/ ],
	[ q('1 minute', '1 week'), qr/54000/ ],
	[ q('1 year', '300 years'), qr/22008/ ])
{
	like(sql_error($node, "SELECT muid_maintain_partitions('log', $case->[0])"), $case->[1], "refuses $case->[0]");
}
like(sql_error($node, q{SET ROLE pg_monitor; SELECT muid_maintain_partitions('log', '1 day', '1 day')}), qr/42501/, 'and a stranger');
is(bounds(), q(), 'with nothing made');

done_testing();
