#!/usr/bin/perl
# Streaming replication, promotion, and the step that closes the known gaps.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

need_faketime();

my $above = 'SELECT gen_muid() > max(id) FROM events';

# The manual's call, with room for these clocks.
my $advance = doc_sql('docs/ordering.md', 'Catching up by hand') =~ s/[(][)]/('1 day')/r;

my $primary = start_muid('primary', 'wal_keep_size = 256MB');
sql($primary, 'CREATE TABLE events (id muid PRIMARY KEY DEFAULT gen_muid())');

# The copies are taken before the first id, so their mark files are no help.
my %standby = map { $_ => new_standby($primary, $_) } qw(idle busy restarted punctual);
for my $name (keys %standby)
{
	set_clock($standby{$name}, $name eq 'punctual' ? '+0' : '-3600');
	start_node($standby{$name});
}
my $session = $standby{busy}->background_psql('postgres');
is($session->query_safe('SELECT muid_is_valid(gen_muid()::text)'), 't', 'a standby generates random ids');

sql($primary, 'INSERT INTO events SELECT FROM generate_series(1, 1000)');
$primary->wait_for_catchup($_) for values %standby;
my $digest = q{SELECT md5(string_agg(id::text, ',' ORDER BY id)) FROM events};
is(sql($standby{idle}, $digest), sql($primary, $digest), 'a standby has the same ids');

$standby{punctual}->promote;
is(sql($standby{punctual}, 'SELECT muid_time(gen_muid()) <= clock_timestamp()'),
	't', 'with a right clock, promotion gives no future time');
$primary->stop;

$standby{idle}->promote;
is(sql($standby{idle}, $above), 't', 'a promoted standby starts above the last commit');
sql($standby{idle}, 'SELECT muid_generator_reset()');
is(sql($standby{idle}, $above), 'f', 'new sessions do not undo a reset');

$standby{busy}->promote;
is($session->query_safe($above), 't', 'so does a session that generated ids before');
$session->quit;
restart_node($standby{busy}, 'immediate');
is(sql($standby{busy}, $above), 't', 'and that outlives a crash');

$standby{restarted}->promote;
sql($standby{restarted}, 'CHECKPOINT');
restart_node($standby{restarted}, 'fast');
is(sql($standby{restarted}, $above), 'f', 'a restart before the first id is the documented gap');
sql($standby{restarted}, $advance);
is(sql($standby{restarted}, $above), 't', 'the documented step closes it');
$_->stop for values %standby;

$primary->append_conf('postgresql.conf', join "\n", node_profile(9));
$primary->start;
my $heir = new_standby($primary, 'heir');
$heir->start;
like(sql_error($heir, 'SELECT gen_muid()'), qr/25006: cannot generate a muid with a node id during recovery/,
	'a standby with a node id refuses');
is(sql($heir, 'SELECT profile, node_id FROM muid_generator_status()'), 'node|9', 'but shows its status');
$primary->stop;
$heir->promote;
is(sql($heir, 'SELECT discriminator FROM muid_inspect(gen_muid())'), 9, 'until it is promoted');

done_testing();
