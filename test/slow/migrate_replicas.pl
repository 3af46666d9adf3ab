#!/usr/bin/perl
# What docs/migrating.md says of standbys and subscribers.
use strict;
use warnings;

use IPC::Run;
use Migrate;
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $page = 'docs/migrating.md';
my @prepare = qw(prepare --time created_at);
my $publisher = shop_node('hot_standby_feedback = on', 'wal_receiver_status_interval = 1');
my $subscriber = new_icu_node('subscriber', 'wal_retrieve_retry_interval = 100ms');
$subscriber->start;
local @ENV{qw(PGPORT PGDATABASE)} = ($publisher->port, 'shop');
my $folder = PostgreSQL::Test::Utils::tempdir();

sub commands_under
{
	my ($heading) = @_;
	return map { $_->{code} } grep { $_->{heading} eq $heading && $_->{language} eq 'sh' } doc_blocks($page);
}

sub as_owner
{
	my ($commands) = @_;
	return ('env', '-C', $folder, 'PGUSER=owner', 'sh', '-ec', $commands);
}

sub tables
{
	my ($type, $default) = @_;
	return <<~"SQL";
		CREATE TABLE customers (id $type $default PRIMARY KEY, name text, created_at timestamptz NOT NULL DEFAULT now());
		CREATE TABLE orders (number serial PRIMARY KEY, customer_id $type NOT NULL REFERENCES customers ON DELETE CASCADE);
		CREATE TABLE unrelated (number serial PRIMARY KEY);
		SQL
}

my $rows = 'INSERT INTO customers (name) SELECT generate_series(1, 50); INSERT INTO orders (customer_id) SELECT id FROM customers';

# It names no key, so it works at each stage.
my $writes = <<~'SQL';
	WITH added AS (INSERT INTO customers (name) VALUES ('new') RETURNING id) INSERT INTO orders (customer_id) SELECT id FROM added;
	UPDATE customers SET name = name || '.' WHERE id = (SELECT id FROM customers ORDER BY random() LIMIT 1);
	DELETE FROM customers WHERE id = (SELECT id FROM customers ORDER BY random() LIMIT 1);
	INSERT INTO unrelated DEFAULT VALUES;
	SQL

my ($plan, $prepare) = commands_under('Set up the subscriber');
my ($refresh, $is_ready) = doc_sql($page, 'Set up the subscriber');

sub subscribe
{
	my ($tables, $published) = @_;
	sql($subscriber, 'DROP DATABASE IF EXISTS shop (FORCE); CREATE DATABASE shop');
	add_edition($subscriber, $edition, 'shop');
	sql($subscriber, "SET ROLE owner; $tables", 'shop');
	new_shop("$tables $rows");
	sql($publisher, "CREATE PUBLICATION shop FOR $published", 'shop');
	sql($publisher, 'ALTER PUBLICATION shop OWNER TO owner', 'shop') if $published ne 'ALL TABLES';
	sql($subscriber, "CREATE SUBSCRIPTION shop CONNECTION '@{[ $publisher->connstr('shop') =~ s/'//gr ]}' PUBLICATION shop", 'shop');
	command_ok([ as_owner($plan) ], 'plan writes the subscriber\'s SQL');
	return wait_for($subscriber, $is_ready, 'shop');
}

sub set_up_subscriber
{
	return sql($subscriber, 'SET ROLE owner; SET client_min_messages = error;' . slurp_file("$folder/subscriber.sql"), 'shop');
}

sub refresh
{
	sql($subscriber, $refresh, 'shop');
	return wait_for($subscriber, $is_ready, 'shop');
}

sub same_rows
{
	my ($name) = @_;
	my $all = join q(;), map { "SELECT to_jsonb(t)::text FROM $_ AS t ORDER BY 1" } qw(customers orders unrelated);
	$publisher->wait_for_catchup('shop');
	return is(sql($subscriber, $all, 'shop'), shop($all), "$name: the subscriber has the same columns and rows");
}

# Runs commands while a client writes.
sub follow
{
	my ($name, $commands) = @_;
	my $writer = start_pgbench($publisher->connstr('shop'), $writes, qw(--rate 20 --time 600));
	command_ok([ as_owner($commands) ], "$name: the commands succeed");
	ok($writer->pumpable, "$name: the writer has not failed");
	$writer->kill_kill;
	wait_for($publisher, q{SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'pgbench'});
	shop($writes);
	return same_rows($name);
}

my ($plain, $switch, $revert, $finish) = map { "muid-migrate $_ --table customers" } 'switch', 'switch --reversible', 'revert', 'finish';
my @reversible = (switch => $switch, revert => $revert, 'second switch' => $switch, finish => $finish);
my $integers = tables('bigint', 'GENERATED ALWAYS AS IDENTITY');
my $texts = tables('text', 'DEFAULT gen_random_uuid()');

for my $case (
	[ 'integers, reversible', $integers, 'TABLE customers, orders, unrelated', @reversible ],
	[ 'text, plain', $texts, 'ALL TABLES', switch => $plain ])
{
	my ($name, $tables, $published, @steps) = @{$case};
	my $log_start = -s $subscriber->logfile;
	subscribe($tables, $published);
	set_up_subscriber();
	follow("$name, prepare", $prepare);
	refresh();
	while (my ($step, $commands) = splice @steps, 0, 2)
	{
		follow("$name, $step", $commands);
	}
	sql($subscriber, 'SET ROLE owner; ' . doc_sql($page, 'Clean up'), 'shop');
	is(sql($subscriber, 'SELECT DISTINCT pg_typeof(customer_id) FROM orders', 'shop'), 'muid', "$name: the subscriber has muids");
	is(log_count($subscriber, qr/ERROR:/, $log_start), 0, "$name: the subscription never stopped");
	sql($subscriber, 'DROP SUBSCRIPTION shop', 'shop');
}

# Text columns would take muids without complaint.
for my $published ('ALL TABLES', 'TABLE customers, orders, unrelated')
{
	subscribe($texts, $published);
	like(join(q(), questions_of(@prepare)), qr/Publication shop has changed tables.*\Q$page\E/s, 'there is a question');
	my $log_start = -s $subscriber->logfile;
	migrate_ok('a subscriber that is not set up', @prepare);
	$subscriber->wait_for_log(qr/is missing replicated column|does not exist/, $log_start);
	set_up_subscriber();
	same_rows("$published, set up late");

	$log_start = -s $subscriber->logfile;
	migrate_ok('a subscription that is not refreshed', 'switch');
	shop($writes);
	$subscriber->wait_for_log(qr/is missing replicated column: "has_/, $log_start);
	is(sql($subscriber, 'SELECT count(*) FROM customers WHERE length(id) <> 36', 'shop'), 0, 'it stops before a muid gets into an old key');
	my $signals = sql($subscriber, q{SELECT relname FROM pg_class WHERE relname ~ '^_muid_\d+_signals$'}, 'shop');
	sql($subscriber, "INSERT INTO $signals VALUES ('switch'), ('finish')", 'shop');
	same_rows("$published, with the signals inserted by hand");
	sql($subscriber, 'DROP SUBSCRIPTION shop', 'shop');
}

subscribe($texts, 'TABLE customers, orders');
set_up_subscriber();
sql($publisher, 'ALTER PUBLICATION shop OWNER TO CURRENT_USER', 'shop');
my ($for_owner) = migrate_ok('the publication of another role', @prepare) =~ /owner run: (.*)/;
migrate_fails('no switch until it has the signals', qr/not the signals that its subscribers need/, 'switch');
sql($publisher, $for_owner, 'shop');
refresh();
migrate_ok('with the signals', 'switch');
$publisher->wait_for_catchup('shop');
is(sql($subscriber, 'SELECT DISTINCT pg_typeof(id) FROM customers', 'shop'), 'muid', 'the subscriber has followed');
sql($subscriber, 'DROP SUBSCRIPTION shop', 'shop');
$subscriber->stop;

new_shop("$integers $rows");
my $standby = new_standby($publisher, 'standby');
$standby->append_conf('postgresql.conf', 'max_standby_streaming_delay = 100ms');
$standby->start;

migrate_fails('a role that cannot see the lag', qr/cannot see how far the standbys are behind/, @prepare, qw(--max-lag 1));
is(shop(q{SELECT count(*) FROM pg_attribute WHERE attname = '_muid_id'}), 0, 'that refusal comes before any change');
sql($publisher, 'GRANT pg_read_all_stats TO owner');

my $old_snapshot = $standby->background_psql('shop');
$old_snapshot->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM unrelated');
wait_for($publisher, 'SELECT backend_xmin IS NOT NULL FROM pg_stat_replication');

sql($standby, 'SELECT pg_wal_replay_pause()');
wait_until('the standby lags', sub { shop('INSERT INTO unrelated DEFAULT VALUES; SELECT replay_lag > $$1 s$$ FROM pg_stat_replication') eq 't' });
my $output = q();
my $backfill = IPC::Run::start([ as_owner(commands_under('Standbys')) ], '>', \$output, '2>&1', IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
$backfill->pump until $output =~ /waiting for a standby to catch up: standby is \d+ s behind/;
is(shop('SELECT count(_muid_id) FROM customers'), 0, '--max-lag pauses the backfill');
sql($standby, 'SELECT pg_wal_replay_resume()');
ok($backfill->finish, 'it goes on when the standby has caught up') or diag $output;
$publisher->wait_for_catchup($standby);

$output = q();
my $rehearsal = start_migrate(\$output, qw(switch --rehearse));
$rehearsal->pump until $output =~ /waiting for transactions from before the backfill to end on a standby.*: standby/;
is($old_snapshot->query_safe(q{SELECT count(*) FROM customers WHERE concat(id) <> ''; COMMIT}), 50, 'the switch waits for an old snapshot');
ok($rehearsal->finish, 'and goes on when that has ended') or diag $output;

my $types = 'SELECT pg_typeof(id), pg_typeof(customer_id), count(*) FROM customers JOIN orders ON id = customer_id GROUP BY 1, 2';
my $report = $standby->background_psql('shop', on_error_stop => 0);
$report->query_safe('BEGIN; SELECT FROM customers');
sql($standby, 'SELECT pg_wal_replay_pause()');
migrate_ok('beside a standby', qw(switch --reversible));
is(sql($standby, $types, 'shop'), 'bigint|bigint|50', 'a standby that is behind shows the old keys');
sql($standby, 'SELECT pg_wal_replay_resume()');
$publisher->wait_for_catchup($standby);
is(log_count($standby, qr/holding a relation lock for too long/), 1, 'the switch cancels a transaction that has read the table');
is(sql($standby, $types, 'shop'), 'muid|muid|50', 'then the standby shows muids');
is(sql($standby, "SET search_path = muid_before; $types", 'shop'), 'bigint|bigint|50', 'and old keys to old code');
$_->quit for $old_snapshot, $report;

migrate_ok('beside a standby', 'revert');
sql($standby, 'ALTER SYSTEM SET hot_standby_feedback = off; SELECT pg_reload_conf()');
wait_for($publisher, 'SELECT backend_xmin IS NULL AND NOT EXISTS (SELECT FROM pg_replication_slots WHERE xmin IS NOT NULL) FROM pg_stat_replication');
sql($publisher, 'REVOKE pg_read_all_stats FROM owner');
like(join(q(), questions_of('switch')), qr/no hot_standby_feedback.*--accept standbys/s, 'a standby without feedback is a question');

done_testing();
