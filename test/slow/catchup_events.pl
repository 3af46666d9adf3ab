#!/usr/bin/perl
# With muid.catch_up, order survives each event that docs/ordering.md lists,
# although the clock is an hour behind and no mark file helps.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

need_faketime();

my ($settings) = map { $_->{code} } grep { $_->{language} eq 'ini' } doc_blocks('docs/ordering.md');

# The manual's settings, with room for these clocks.
$settings =~ s/(muid[.]catch_up = )'\d+ minutes'/$1'1 day'/ or die "the manual recommends no lead of minutes\n";
my $insert = 'INSERT INTO events SELECT FROM generate_series(1, 100)';

# The latest ids are in another database than the one that asks first.
sub check
{
	my ($node, $name) = @_;
	my $first = sql($node, 'INSERT INTO events DEFAULT VALUES RETURNING id');
	is(sql($node, "$insert; SELECT count(*) > 100, count(*) FILTER (WHERE id < '$first') = count(*) - 100 FROM events", 'other'),
		't|t', $name);
	return $node->stop('immediate');
}

sub start_behind
{
	my ($node) = @_;
	set_clock($node, '-3600');
	start_node($node);
	return $node;
}

sub try_profile
{
	my ($profile, @node_id) = @_;
	my $primary = new_node($profile, $settings, @node_id, 'wal_keep_size = 256MB', 'wal_log_hints = on');
	$primary->enable_archiving;
	$primary->start;
	sql($primary, 'CREATE DATABASE other');
	sql($primary, 'CREATE EXTENSION muid; CREATE TABLE events (id muid PRIMARY KEY DEFAULT gen_muid())', $_) for qw(postgres other);
	$primary->backup('empty');
	my $copy = sub {
		my ($name, $backup, @options) = @_;
		my $node = PostgreSQL::Test::Cluster->new("${profile}_$name");
		$node->init_from_backup($primary, $backup, @options);
		$node->append_conf('postgresql.conf', 'archive_mode = off');
		return $node;
	};
	my %standby = map { $_ => start_behind($copy->($_, 'empty', has_streaming => 1)) } qw(before after killed ahead source);

	# Its commit times do not tell how far the primary has come.
	sql($primary, q{SELECT muid_generator_advance(muid_min(now() + '2 hours'))});
	sql($primary, $insert, $_) for qw(postgres other);
	sql($primary, q{SELECT pg_create_restore_point('here'); CHECKPOINT; SELECT pg_switch_wal()});
	$primary->wait_for_catchup($_) for values %standby;

	$standby{ahead}->promote;
	check($standby{ahead}, "$profile: a primary ahead of its commits");

	restart_node($standby{before}, 'fast');
	is(sql($standby{before}, 'SELECT gen_muid() > max(id) FROM events', 'other'), 't', 'a standby that has started') if !@node_id;
	sql($primary, $insert, 'other');
	$primary->wait_for_catchup($_) for @standby{qw(before source)};
	$standby{before}->promote;
	check($standby{before}, "$profile: a standby restarted before its promotion");

	$standby{after}->promote;
	restart_node($standby{after}, 'fast');
	check($standby{after}, "$profile: and after it");

	$standby{killed}->promote;
	my $offset = -s $standby{killed}->logfile;
	my $victim = start_psql($standby{killed}, 'SELECT pg_sleep(600)');
	wait_for($standby{killed}, q{SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'});
	$standby{killed}->append_conf('postgresql.conf', 'restart_after_crash = on');
	$standby{killed}->reload;
	wait_for($standby{killed}, q{SELECT current_setting('restart_after_crash')::boolean});
	kill 'KILL', sql($standby{killed}, q{SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'});
	$victim->finish;
	$standby{killed}->wait_for_log(qr/reinitializing.*ready to accept connections/s, $offset);
	check($standby{killed}, "$profile: a backend killed just after the promotion");

	my $restored = $copy->('restored', 'empty', has_restoring => 1, standby => 0);
	$restored->append_conf('postgresql.conf', "recovery_target_name = 'here'\nrecovery_target_action = promote");
	wait_for(start_behind($restored), 'SELECT NOT pg_is_in_recovery()');
	check($restored, "$profile: point-in-time recovery");

	# The mark is copied at some moment of a backup, and the rows are those of its end.
	$primary->backup('full');
	my $backup = $copy->('backup', 'full');
	unlink $backup->data_dir . '/muid.mark';
	check(start_behind($backup), "$profile: a base backup");

	$standby{source}->promote;
	sql($primary, $insert);
	$primary->stop;
	$standby{source}->stop;
	$primary->command_ok([ 'pg_rewind', '--no-sync', '-D', $primary->data_dir, '--source-pgdata', $standby{source}->data_dir ], 'pg_rewind');
	$primary->append_conf('postgresql.conf', 'port = ' . $primary->port);
	check(start_behind($primary), "$profile: pg_rewind");

	ok(unlink($primary->data_dir . '/muid.mark'), 'there was a mark');
	check(start_behind($primary), "$profile: a lost mark");

	start_node($primary);
	$primary->stop;
	my $new = new_node("${profile}_upgraded", $settings, @node_id);
	chdir $new->basedir or die "chdir: $!\n";
	$new->command_ok(
		[
			'pg_upgrade', '--retain', '--no-sync', '-s', $new->host, '-b', $new->config_data('--bindir'),
			'-d', $primary->data_dir, '-p', $primary->port, '-D', $new->data_dir, '-P', $new->port
		],
		'pg_upgrade');
	my $logs = join q(), map { slurp_file($_) } glob $new->data_dir . '/pg_upgrade_output.d/*/log/pg_upgrade_server.log';
	like($logs, qr/ready to accept connections/, 'pg_upgrade has logged its servers');
	unlike($logs, qr/muid catch-up/, 'in which no worker of the catch-up has run');
	return check(start_behind($new), "$profile: pg_upgrade");
}

try_profile('random');
try_profile('node', 'muid.node_id = 7');

done_testing();
