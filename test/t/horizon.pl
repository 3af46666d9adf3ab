#!/usr/bin/perl
# The horizon across databases, parallel workers, crashes, promotions and wrong clocks.
use strict;
use warnings;

use MuidTest;
use Polling qw(create_events guard_events insert poll);
use Test::More;

need_faketime();

my $node = new_node('primary', 'max_prepared_transactions = 2', 'wal_level = replica', 'max_wal_senders = 4', 'hot_standby = on');
set_clock($node, '+0');
start_node($node);
sql($node, 'CREATE DATABASE other; CREATE ROLE visitor');
for my $database (qw(postgres other))
{
	sql($node, 'CREATE EXTENSION muid', $database);
	create_events($node, $database);
	guard_events($node, $database);
}

my $idle = $node->background_psql('postgres');
$idle->query_safe('BEGIN; CREATE TABLE unrelated ()');
my $elsewhere = $node->background_psql('other');
$elsewhere->query_safe('BEGIN; ' . insert('elsewhere'));
sql($node, insert('one'));
is(poll($node), 'one', 'neither a transaction without an id holds it back, nor one in another database');
is(sql($node, 'SET ROLE visitor; SELECT count(*), muid_horizon() IS NOT NULL FROM muid_horizon_holders()'), '0|t', 'any role may ask');

# The ring of ended transactions overflows under an old snapshot, but not under a new one.
my $old = $node->background_psql('postgres');
my $slow = $node->background_psql('postgres');
$slow->query_safe('BEGIN; ' . insert('slow'));
sql($node, insert('fast'));
$old->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
$slow->query_safe('COMMIT');
sql($node, 'DO $$ BEGIN FOR i IN 1 .. 20000 LOOP PERFORM gen_muid(), pg_current_xact_id(); COMMIT; END LOOP; END $$');
is($old->query_safe(q{SELECT muid_horizon() = muid_min('-infinity')}), 't', 'a snapshot that is too old gets the lowest id');
is(poll($node), 'slow fast', 'and a new one gets every row');
$_->quit for $idle, $elsewhere, $slow;
$old->query_safe('COMMIT');

sql($node, <<~'SQL');
	CREATE EXTENSION postgres_fdw;
	CREATE SERVER elsewhere FOREIGN DATA WRAPPER postgres_fdw;
	CREATE USER MAPPING FOR CURRENT_USER SERVER elsewhere;
	CREATE FOREIGN TABLE remote_events (id muid, body text) SERVER elsewhere;
	CREATE TABLE all_events (id muid) PARTITION BY RANGE (id);
	CREATE FOREIGN TABLE remote_partition PARTITION OF all_events DEFAULT SERVER elsewhere;
	CREATE TABLE local_events (id muid)
	SQL
for my $table (qw(remote_events all_events))
{
	like(sql_error($node, $_), qr/42809: cannot poll foreign table/, "refused: $_")
	  for "SELECT * FROM $table WHERE id < muid_horizon()",
	  "SELECT * FROM $table WHERE id < (SELECT muid_horizon())",
	  "SELECT * FROM $table, muid_horizon() AS horizon WHERE id < horizon",
	  "WITH h AS MATERIALIZED (SELECT muid_horizon() AS horizon) SELECT * FROM $table WHERE id < (SELECT horizon FROM h)",
	  "SELECT (SELECT max(id) FROM $table WHERE id < horizon) FROM muid_horizon() AS horizon";
}
like(sql($node, "EXPLAIN $_"), qr/on remote_/, "allowed: $_")
  for 'SELECT * FROM local_events AS l JOIN remote_events USING (id) WHERE l.id < muid_horizon()',
  q{SELECT * FROM local_events AS l LEFT JOIN remote_events AS r ON r.id = l.id AND body > '' WHERE l.id < muid_horizon()},
  'SELECT (SELECT count(*) FROM all_events AS a WHERE a.id = l.id) FROM local_events AS l WHERE l.id < muid_horizon()',
  'INSERT INTO remote_events SELECT * FROM local_events WHERE id > (SELECT max(id) FROM remote_events) AND id < muid_horizon()',
  'SELECT * FROM local_events AS l JOIN remote_events AS r ON l.id > r.id WHERE l.id < muid_horizon()',
  'SELECT * FROM local_events AS l LEFT JOIN remote_events AS r ON r.id = l.id AND l.id < muid_horizon()',
  'SELECT * FROM local_events AS l JOIN remote_events USING (id) WHERE l.id < (SELECT muid_horizon())',
  q{SELECT * FROM remote_events WHERE id < (SELECT muid_min(now()))};

# The leader of these workers never calls gen_muid() itself.
my $parallel = $node->pg_version->major >= 16 ? 'debug_parallel_query' : 'force_parallel_mode';
sql($node, <<~'SQL');
	CREATE FUNCTION id_from_worker() RETURNS text PARALLEL SAFE LANGUAGE plpgsql
	    AS 'BEGIN RETURN gen_muid() || '' '' || pg_backend_pid(); END';
	CREATE FUNCTION horizon_from_worker() RETURNS muid PARALLEL SAFE LANGUAGE plpgsql AS 'BEGIN RETURN muid_horizon(); END'
	SQL
my $leader = $node->background_psql('postgres');
my $leader_pid = $leader->query_safe('SELECT pg_backend_pid()');
my ($id, $worker_pid) = split q( ), $leader->query_safe("BEGIN; SET LOCAL $parallel = on; SELECT id_from_worker()");
isnt($worker_pid, $leader_pid, 'a parallel worker has made an id');
sql($node, insert('fast'));
is(poll($node), q(), 'which holds the horizon back');
is(sql($node, 'SELECT pid FROM muid_horizon_holders()'), $leader_pid, q{in its leader's name});
$old->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
$leader->query_safe("INSERT INTO events VALUES ('$id', 'parallel'); COMMIT");
is($old->query_safe("SELECT muid_horizon() <= '$id'"), 't', 'also for a snapshot from before the commit');
is(poll($node), 'parallel fast', 'the guard accepts it, and the next poll has it');
like(sql_error($node, "SET $parallel = on; SELECT horizon_from_worker()"), qr/25000: cannot call muid_horizon.* parallel worker/,
	'a worker gets no horizon of its own');
$_->quit for $old, $leader;

sql($node, 'BEGIN; ' . insert('prepared') . q{; PREPARE TRANSACTION 'pending'});
sql($node, insert('before'));
set_clock($node, '-3600');
restart_node($node, 'immediate');
sql($node, insert('after'));
is(poll($node), q(), 'a prepared transaction holds it back after a crash');
is(sql($node, 'SELECT pid IS NULL, gid FROM muid_horizon_holders()'), 't|pending', 'and is named');
sql($node, insert('free'), 'other');
is(poll($node, 'other'), 'free', 'but only in its own database');
sql($node, q{COMMIT PREPARED 'pending'});
is(poll($node), 'prepared before after', 'no row is lost to the crash, or to a clock that has gone back');

like(sql_error($node, 'SELECT muid_generator_reset()'), qr/55000: cannot reset .* readers may be ahead/,
	'a reset does not go back below a horizon');
sql($node, insert('unharmed'));
is(poll($node), 'unharmed', 'and changes nothing');

restart_node($node, 'fast');
sql($node, 'SELECT muid_generator_reset()');
like(sql_error($node, insert('lost')), qr/23514: .*\nDETAIL: .*the generator has not reached/,
	'after a restart it may, and then the guard refuses rows below the stored ones');
set_clock($node, '+0');
sql($node, insert('recovered'));
is(poll($node), 'recovered', 'until the clock has passed those');

my %standby = map { $_ => new_standby($node, $_) } qw(in_time outrun);
for my $standby (values %standby)
{
	set_clock($standby, '-60');
	start_node($standby);
}
like(sql_error($standby{in_time}, "SELECT $_()"), qr/55000: .* during recovery/, "a standby refuses $_") for qw(muid_horizon muid_horizon_holders);

sql($node, 'BEGIN; ' . insert('prepared') . q{; PREPARE TRANSACTION 'pending'});
sql($node, insert('replicated'));
$node->wait_for_catchup($standby{in_time});
my $from_recovery = $standby{in_time}->background_psql('postgres', on_error_stop => 0);
$from_recovery->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
$standby{in_time}->promote;
sql($standby{in_time}, insert('promoted'));
is(poll($standby{in_time}), q(), 'a prepared transaction holds it back after a promotion');
sql($standby{in_time}, q{COMMIT PREPARED 'pending'});
is(poll($standby{in_time}), 'prepared replicated promoted', 'and then the reader goes on, though the clock is behind');
$from_recovery->query('SELECT muid_horizon()');
like($from_recovery->{stderr}, qr/during recovery/, 'a snapshot from before the promotion gets no horizon');
$from_recovery->quit;

# The standby knows nothing of this lead.
sql($node, q{COMMIT PREPARED 'pending'; SELECT muid_generator_advance(muid_min(now() + '2 minutes')); } . insert('ahead'));
is(poll($node), 'prepared replicated ahead', 'the reader follows a generator that is ahead of the clock');
$node->wait_for_catchup($standby{outrun});
$standby{outrun}->promote;
like(sql_error($standby{outrun}, insert('lost')), qr/23514: .*HINT: .*call muid_generator_catch_up/s,
	'a promoted server that is behind the reader refuses rows');
sql($standby{outrun}, 'SET client_min_messages = error; SELECT muid_generator_catch_up(); ' . insert('caught up'));
is(poll($standby{outrun}), 'caught up', 'until it has caught up');

done_testing();
