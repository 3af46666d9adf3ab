#!/usr/bin/perl
# The manual's pg_cron job.
use strict;
use warnings;

use MuidTest;
use Test::More;

my $page = 'docs/partitions.md';
my $node = start_muid('main', "shared_preload_libraries = 'pg_cron'", 'cron.use_background_workers = on');
sql($node, (doc_sql($page, 'Partitions by time'))[0]);
sql($node, <<~'SQL');
	SELECT format('DROP TABLE %s', partition) FROM muid_partitions('log') WHERE since IS NOT NULL \gexec
	SELECT muid_add_partitions('log', date_trunc('month', now()) - interval '2 years', now() - interval '2 years', '1 month');
	INSERT INTO log (line) VALUES ('in the default partition');
	SQL

# A job at start-up spares waiting for the hour.
sql($node, doc_sql($page, 'From pg_cron') =~ s/'0 [*] [*] [*] [*]'/'\@reboot'/r);
$node->restart;
wait_for($node, q{SELECT count(*) > 0 FROM cron.job_run_details WHERE status IN ('succeeded', 'failed')});
is(sql($node, 'SELECT DISTINCT status FROM cron.job_run_details'), 'succeeded', 'the job runs');
is(sql($node, q{SELECT min(until) > now() - interval '1 year', max(until) > now() + interval '2 months' FROM muid_partitions('log')}),
	't|t', 'it drops and creates partitions');
is(sql($node, 'SELECT count(*), (SELECT count(*) FROM log_default) FROM log'), '1|0', 'and moves the row');

done_testing();
