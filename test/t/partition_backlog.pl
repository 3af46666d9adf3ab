#!/usr/bin/perl
# Upkeep with much to do, and with partitions that change behind its back.
use strict;
use warnings;

use IPC::Run;
use MuidTest;
use Test::More;

# The lock table has room for some hundreds of locks.
my $node = new_node('main', 'max_locks_per_transaction = 20', 'max_connections = 10', 'autovacuum = off');
$node->start;
add_edition($node, $edition);

my $upkeep = q{SELECT count(*) FROM muid_maintain_partitions('log', '100 years', '0', keep => '1 day')};
my $expired = q{SELECT count(*) FROM muid_partitions('log') WHERE until < now()};

# A partition for the present, and so many expired ones.
sub new_log
{
	my ($count, $more) = @_;
	return sql($node, <<~"SQL" . ($more // q()));
		DROP TABLE IF EXISTS log, refs;
		CREATE TABLE log (id muid PRIMARY KEY DEFAULT gen_muid(), line text) PARTITION BY RANGE (id);
		SELECT muid_add_partitions('log', '2000-01-01', '2100-01-01', '100 years');
		SELECT format('SELECT muid_add_partitions(''log'', %L, %L, ''1 day'')', day, day + 1)
		FROM generate_series(0, $count - 1) n, LATERAL (SELECT date '1990-01-01' + n) days (day) \\gexec
		SQL
}

# Starts a statement.  The function that this returns waits for what it prints, and its messages.
sub start
{
	my ($statement) = @_;
	my ($output, $messages) = (q(), q());
	my $psql = IPC::Run::start([ 'psql', '-XAtq', '-v', 'VERBOSITY=verbose', '-c', $statement, $node->connstr('postgres') ],
		'>', \$output, '2>', \$messages);
	return sub { $psql->finish; return "$output$messages" };
}

new_log(400);
like(start($upkeep)->(), qr/\A[1-9]\d*\nWARNING:  55P03: stopped with \d+ of the partitions of "log" still to drop\nDETAIL: .*lock table/,
	'a call stops before the lock table is full');
start($upkeep)->() for 1 .. 10;
is(sql($node, $expired), 0, 'and later ones drop the rest');

# An event trigger stands in for thousands of partitions.  It makes each statement
# of one kind slow, and first waits for a writer if the session asks for that.
sql($node, <<~'SQL');
	CREATE FUNCTION delay() RETURNS event_trigger LANGUAGE plpgsql AS $$
	BEGIN
	    IF current_setting('test.slow', true) = tg_tag THEN
	        WHILE current_setting('test.writer', true) = 'on' AND NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP
	            PERFORM pg_sleep(0.01);
	        END LOOP;
	        PERFORM pg_sleep(0.35);
	    END IF;
	END $$;
	CREATE EVENT TRIGGER delay ON ddl_command_start EXECUTE FUNCTION delay();
	SQL

sub beside_writer
{
	my ($tag, $statement) = @_;
	my $call = start("SET test.slow = '$tag'; SET test.writer = on; $statement");
	wait_for($node, q{SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'PgSleep'});
	sql($node, 'INSERT INTO log DEFAULT VALUES');
	return $call->();
}

for my $case ([ 'without', q() ], [ 'with', 'CREATE TABLE refs (id muid REFERENCES log)' ])
{
	my ($name, $setup) = @{$case};
	new_log(3, $setup);
	like(beside_writer('DROP TABLE', $upkeep), qr/\A1\nWARNING:  55P03: stopped with 2 .* to drop\nDETAIL:  Other sessions/,
		"$name a foreign key, drops stop for a writer");
	is(start("SET test.slow = 'DROP TABLE'; $upkeep")->(), "2\n", 'but go on if no one waits');
}

sql($node, <<~'SQL');
	DROP TABLE log, refs;
	CREATE TABLE log (id muid PRIMARY KEY DEFAULT gen_muid()) PARTITION BY RANGE (id);
	CREATE TABLE rest PARTITION OF log DEFAULT;
	SELECT muid_add_partitions('log', '1970-01-01', '1980-01-01', '10 years');
	SQL
my $create = q{SELECT string_agg(partition, ' ') FROM muid_maintain_partitions('log', '100 years', '100 years')};
like(beside_writer('CREATE TABLE', $create), qr/\Alog_2000_01\nWARNING:  55P03: stopped with 2 .* to create/,
	'beside a default partition, creating begins with the present and stops for a writer');
sql($node, q{DROP EVENT TRIGGER delay});
is(start($create)->(), "log_2100_01\n", 'the next call creates the coming one');
is(sql($node, 'SELECT tableoid::regclass FROM log'), 'log_2000_01', "and the writer's row is in its partition");

# Expired partitions are kept for the archive, or given other bounds, while a call waits for its locks.
my $other = $node->background_psql('postgres');
my $detach = 'ALTER TABLE log DETACH PARTITION log_1990_01_01';
my $reattach = "ALTER TABLE log ATTACH PARTITION log_1990_01_01 FOR VALUES FROM (muid_min('2100-01-01')) TO (MAXVALUE)";
for my $level ('READ COMMITTED', 'REPEATABLE READ')
{
	for my $case ([ 'detached', $detach ], [ 'attached anew', "$detach; $reattach" ])
	{
		my ($name, $change) = @{$case};
		new_log(2);
		$other->query_safe("BEGIN; $change");
		my $call = start("BEGIN ISOLATION LEVEL $level; $upkeep; COMMIT");
		wait_for($node, 'SELECT count(*) > 0 FROM pg_locks WHERE NOT granted');
		$other->query_safe('COMMIT');
		is($call->(), "1\n", "$level: a call drops the other partition");
		is(sql_error($node, 'DROP TABLE log_1990_01_01'), q(), "but not one that was $name meanwhile");
	}
}

new_log(1);
$other->query_safe('BEGIN; TABLE log');
my $detacher = start("$detach CONCURRENTLY");
wait_for($node, q{SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND locktype = 'virtualxid'});
sql($node, 'SELECT pg_cancel_backend(pid) FROM pg_locks WHERE NOT granted');
$detacher->();
$other->query_safe('COMMIT');
like(sql_error($node, $upkeep), qr/55000: cannot detach partition "log_1990_01_01"/, 'nor one whose detaching was interrupted');
$other->quit;

# The manual's cure for rows that refer to their own table.
new_log(2, <<~'SQL');
	ALTER TABLE log ADD reply_to muid REFERENCES log;
	INSERT INTO log (id, reply_to) VALUES (muid_min('1990-01-01'), NULL), (muid_min('1990-01-01 12:00'), muid_min('1990-01-01'));
	INSERT INTO log (reply_to) VALUES (muid_min('1990-01-01'));
	INSERT INTO log (reply_to) SELECT max(id) FROM log;
	SQL
like(sql_error($node, $upkeep), qr/23503/, 'a partition that its own table refers to stays');
my $clear = (doc_sql('docs/partitions.md', 'Foreign keys'))[1] =~ s/posts/log/gr;
is(sql($node, "$clear; $upkeep; SELECT count(*), count(reply_to) FROM log"), "2\n2|1", 'until the references to it, and no others, are cleared');

# PostgreSQL does not look into a foreign default partition.
sql($node, <<~'SQL');
	CREATE EXTENSION file_fdw;
	CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
	CREATE TABLE remote (id muid) PARTITION BY RANGE (id);
	SQL
my $file = $node->basedir . '/ids';
sql($node, <<~"SQL");
	COPY (SELECT gen_muid()) TO '$file';
	CREATE FOREIGN TABLE remote_rest PARTITION OF remote DEFAULT SERVER files OPTIONS (filename '$file');
	SQL
like(sql_error($node, q{SELECT muid_add_partitions('remote', '2000-01-01', '2100-01-01', '100 years')}),
	qr/23514: the default partition of "remote" has rows in range \[2000-01-01/, 'no partition is added over the rows of a foreign table');
like(start($create =~ s/log/remote/r)->(), qr/\Aremote_2100_01\nWARNING:  55000/, 'and upkeep leaves their range out');

done_testing();
