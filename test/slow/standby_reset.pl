#!/usr/bin/perl
# A standby keeps the lead that it was cloned with, until its primary is reset.
use strict;
use warnings;

use MuidTest;
use Test::More;

need_faketime();

my $primary = new_node('primary', 'wal_keep_size = 256MB');
set_clock($primary, '+0');
start_node($primary);
sql($primary, 'CREATE DATABASE other');
sql($primary, 'CREATE EXTENSION muid; CREATE TABLE events (id muid PRIMARY KEY DEFAULT gen_muid())', $_) for qw(postgres other);

# The mark and the last commit are both years ahead.
set_clock($primary, '+5y');
sql($primary, 'INSERT INTO events DEFAULT VALUES');
set_clock($primary, '+0');

my %standby = map { $_ => new_standby($primary, $_) } qw(early unused busy open restarted catching_up);
$standby{catching_up}->append_conf('postgresql.conf', "shared_preload_libraries = 'muid'\nmuid.catch_up = '1 hour'");
$_->start for values %standby;

my $lead = q{SELECT round(extract(days FROM muid_time(gen_muid()) - now()) / 365)};
my $session = $standby{busy}->background_psql('postgres');
is($session->query_safe($lead), 5, 'a standby has the lead of its primary');
my $transaction = $standby{open}->background_psql('postgres');
is($transaction->query_safe("BEGIN; $lead; $lead"), "5\n5", 'also in a transaction');
is(sql($standby{catching_up}, $lead), 5, 'also one that catches up');

sql($primary, 'BEGIN; SELECT muid_generator_reset(); ROLLBACK');
$primary->wait_for_catchup($standby{early});
$standby{early}->promote;
is(sql($standby{early}, 'SELECT gen_muid() > max(id) FROM events'), 't', 'without a committed reset, promotion keeps the order');

# From another database, and with no commit after it.
sql($primary, q{INSERT INTO events VALUES (muid_min(now() + '30 minutes'))}, 'other');
sql($primary, 'SET default_transaction_read_only = on; SELECT muid_generator_reset()', 'other');
$primary->wait_for_catchup($standby{open});
is($transaction->query_safe($lead), 0, 'an open connection to a standby follows a reset');
$transaction->quit;
$standby{open}->stop;
for my $name (qw(unused busy restarted catching_up))
{
	$primary->wait_for_catchup($standby{$name});
	$standby{$name}->promote;
}
is(sql($standby{unused}, $lead), 0, 'after a reset, a promoted standby makes ids with the present time');
is($session->query_safe($lead), 0, 'so does a session that made ids before');
$session->quit;
restart_node($standby{restarted}, 'fast');
is(sql($standby{restarted}, $lead), 0, 'and a standby that restarts before its first id');
is(sql($standby{catching_up}, "$lead; SELECT gen_muid() > max(id) FROM events", 'other'), "0\nt", 'a catch-up still counts');

# A reset is followed once.
for my $node ($standby{unused}, $primary)
{
	sql($node, q{SELECT muid_generator_advance(muid_min(now() + '2 years'))});
	restart_node($node, 'immediate');
	is(sql($node, $lead), 2, $node->name . ' keeps a later lead through a crash');
}
my $late = new_standby($primary, 'late');
$late->start;
$late->promote;
is(sql($late, $lead), 2, 'and so does a standby that was cloned after the reset');

sql($primary, 'BEGIN; SELECT muid_generator_reset(); SELECT muid_generator_reset(); COMMIT');
is(sql($primary, 'SELECT roname FROM pg_replication_origin'), 'muid_generator_reset_4', 'the count takes one row');

sql($primary, q{SELECT pg_replication_origin_create('muid_generator_reset_' || number) FROM unnest('{1000000, 1}'::int[]) AS number});
like(sql_error($primary, 'SELECT muid_generator_reset()'), qr/54000.*"muid_generator_reset_1000000"/s, 'a reset that cannot be counted is refused');
sql($primary, 'SELECT pg_replication_origin_drop(roname) FROM pg_replication_origin');
$primary->stop;
unlink $primary->data_dir . '/muid.mark';
start_node($primary);
is(sql($primary, 'SELECT muid_generator_reset(); SELECT roname FROM pg_replication_origin'), "\nmuid_generator_reset_1", 'until the hint is followed');

done_testing();
