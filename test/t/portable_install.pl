#!/usr/bin/perl
# Installing and upgrading the SQL edition, and what other roles can do to it.
use strict;
use warnings;

use IPC::Run;
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $script = slurp_file("$source/portable/muid.sql");
my ($version) = slurp_file("$source/muid.control") =~ /default_version = '(.*)'/;
my $node = new_icu_node('main', 'log_statement = none');
$node->start;
sql($node, 'CREATE ROLE owner LOGIN; CREATE ROLE app LOGIN; CREATE ROLE operator');

# Returns what psql says, as the owner of a database that is made if need be.
sub install
{
	my ($database, $text, @options) = @_;
	sql($node, "CREATE DATABASE $database OWNER owner") if !sql($node, "SELECT 1 FROM pg_database WHERE datname = '$database'");
	IPC::Run::run([ 'psql', '-XAtq', '-U', 'owner', @options, '-f', q(-), $node->connstr($database) ], '<', \$text, '2>', \my $said);
	return $said;
}

my $installed = qr/\A[^\n]*NOTICE:  the SQL edition of muid \Q$version\E is installed\n\z/;
unlike($script, qr/^\s*\\|[^[:ascii:]]/m, 'the file is ASCII, with no psql commands');
like(install('windows', "\xEF\xBB\xBF" . $script =~ s/\n/\r\n/gr), $installed, 'it installs as Windows saves it');
sql($node, 'CREATE DATABASE latin OWNER owner TEMPLATE template0 ENCODING LATIN1');
like(install('latin', "SET standard_conforming_strings = off;\n" x ($node->pg_version->major < 19) . $script), $installed, 'in another encoding');
like(sql_error($node, q{SELECT E'\xE9'::muid.muid}, 'latin'), qr/22P02.*non-ASCII/s, 'and works there');
install('undone', "BEGIN; $script ROLLBACK;");
is(sql($node, q{SELECT to_regnamespace('muid')}, 'undone'), q(), "it leaves the caller's transaction open");
is(sql($node, "SET client_min_messages = warning; BEGIN; SET search_path = here; $script SHOW search_path; COMMIT", 'undone'), 'here', 'and its search_path');

for my $command ('CREATE EXTENSION muid', 'BEGIN; SAVEPOINT s; CREATE EXTENSION muid SCHEMA pg_catalog')
{
	like(sql_error($node, $command, 'undone'), qr/ERROR:  42710: this database has the SQL edition/, "$command is refused beside it");
}
sql($node, q{SET client_min_messages = error; CREATE EXTENSION muid VERSION '1.2'}, 'undone');
is(sql_error($node, 'ALTER EXTENSION muid UPDATE; DROP EXTENSION muid', 'undone'), q(), 'a database that has both can update the extension');

my $removal = doc_sql('docs/leaving.md', 'Removing the SQL edition');
like(sql_error($node, "CREATE TABLE kept (id muid.muid); $removal", 'undone'), qr/2BP01.*column id of table kept/s, 'its removal stops at a column');
is(sql($node, "DROP TABLE kept; $removal SELECT to_regnamespace('muid')", 'undone'), q(), 'and otherwise takes everything');

# The path of a new connection, after search_path.sql has been run twice.
sub path_of
{
	my ($role, $database) = @_;
	return (run_command([ 'psql', '-XAt', '-U', $role, '-c', 'SHOW search_path', $node->connstr($database) ]))[0];
}
my $add_to_path = slurp_file("$source/portable/search_path.sql");
is(install('pathless', $add_to_path x 2), q(), 'search_path.sql can be run twice');
is(path_of('app', 'pathless'), '"$user", public, muid', 'it adds to the default path');
sql($node, <<~'SQL');
	CREATE DATABASE paths OWNER owner;
	ALTER DATABASE paths SET search_path = "Sales, EU", public;
	ALTER ROLE owner SET search_path = extensions;
	ALTER ROLE app IN DATABASE paths SET search_path = '';
	ALTER ROLE operator LOGIN;
	SQL
is(install('paths', $add_to_path, '-U', $_), q(), "$_, who has a path of its own, can run it") for qw(owner app);
is(join(q(|), map { path_of($_, 'paths') } qw(operator owner app)), '"Sales, EU", public, muid|extensions, muid|muid', 'it keeps the paths that were set');
is(path_of('owner', 'postgres'), 'extensions', 'and those of other databases');
sql($node, 'ALTER ROLE owner RESET ALL');

sql($node, 'CREATE DATABASE taken OWNER owner');
sql($node, 'CREATE EXTENSION muid', 'taken');
like(install('taken', $script), qr/\A[^\n]*ERROR:  this database has the muid extension\nDETAIL/, 'it refuses a database with the extension');
sql($node, 'DROP EXTENSION muid; CREATE SCHEMA muid AUTHORIZATION app; GRANT ALL ON SCHEMA muid TO PUBLIC', 'taken');
like(install('taken', $script), qr/must be owner of schema muid/, "and someone else's schema");
is(sql($node, q{SELECT count(*) FROM pg_proc WHERE pronamespace = 'muid'::regnamespace}, 'taken'), 0, 'and leaves nothing');

# Generous or strict, default privileges change nothing.
for my $default ('GRANT ALL ON %s TO app, PUBLIC', 'REVOKE ALL ON %s FROM PUBLIC')
{
	my $database = lc $default =~ s/ .*/ed/r;
	install($database, join(q(), map { sprintf "ALTER DEFAULT PRIVILEGES $default;", $_ } qw(TABLES SEQUENCES FUNCTIONS TYPES SCHEMAS)) . $script);
	is(sql_error($node, <<~'SQL', $database), q(), "$database: any role can use it, with any search_path");
		SET ROLE app; SET search_path = '';
		CREATE TEMP TABLE t (id muid.muid DEFAULT muid.gen_muid());
		INSERT INTO t VALUES (DEFAULT), (muid.gen_muid_at(now())), (muid.muid_from_kid('06efynznf03ymhb5'));
		SELECT muid.muid_time(id) FROM t, muid.muid_generator_status();
		SQL
	for my $attempt (
		q{SELECT muid.muid_generator_advance(muid.muid_max('infinity'))}, 'SELECT muid.muid_generator_reset()',
		q{SELECT setval('muid._latest', 0)}, q{SELECT nextval('muid._latest')}, q{SELECT setval('muid._backfill', 0)},
		'BEGIN; LOCK muid._turn IN SHARE UPDATE EXCLUSIVE MODE', 'CREATE TABLE muid.t ()')
	{
		like(sql_error($node, "SET ROLE app; $attempt", $database), qr/42501/, "$database: but may not $attempt");
	}
}

install('live', "$script CREATE TABLE events (id muid.muid PRIMARY KEY DEFAULT muid.gen_muid(), refs muid.muid[]);");

# A session that catches a cancel must not be left with the lock.
my $cancelled = <<~'SQL';
	DO $$ BEGIN LOOP PERFORM muid.gen_muid(); END LOOP; EXCEPTION WHEN query_canceled THEN END $$;
	SQL
my $session = $node->background_psql('live');
$session->query_safe(q{BEGIN; SET LOCAL statement_timeout = '50ms';} . $cancelled x 40 . 'SET LOCAL statement_timeout = 0');
is(sql($node, q{SELECT count(*) FROM pg_locks WHERE relation = 'muid._turn'::regclass}, 'live'), 0, 'cancelled calls leave no lock');
$session->quit;

# Preparing a statement locks its table before any privilege is checked.
my $idler = $node->background_psql('live');
$idler->query_safe(q{SET ROLE app; BEGIN; SELECT muid.gen_muid(); PREPARE p AS SELECT FROM muid._turn FOR UPDATE});
is(sql_error($node, q{SET lock_timeout = '10s'; SELECT muid.gen_muid()}, 'live'), q(), 'an open transaction blocks no generator');

like(
	sql($node, 'EXPLAIN (VERBOSE) SELECT muid.muid_time(id) FROM events', 'live'),
	qr/Output: muid\._time_at\(div\(.*'65536'::numeric\)\)/,
	'the planner inlines a strict function, and the constant in it');

# Upgrades beside writers, two at a time.
sql($node, 'GRANT EXECUTE ON FUNCTION muid.muid_generator_reset TO operator', 'live');
my @dump = ('pg_dump', '--schema-only', $node->connstr('live'));
my $before = (run_command(\@dump))[0] =~ s/^\\.*//gmr;
my $writers = start_pgbench($node->connstr('live'), 'INSERT INTO events (refs) VALUES (ARRAY[muid.gen_muid()])', qw(-c 3 -T 3 -M prepared));
wait_for($node, 'SELECT count(*) > 0 FROM events', 'live');
for my $round (1 .. 3)
{
	my @runs = map { start_psql($node, "SET ROLE owner; SET lock_timeout = '60s'; SET client_min_messages = warning; $script", 'live') } 1, 2;
	is(scalar(grep { $_->finish } @runs), 2, "round $round of upgrades succeeds");
}
ok($writers->finish, 'no writer fails');
is((run_command(\@dump))[0] =~ s/^\\.*//gmr, $before, 'and the schema is as before, with its grant');
$idler->quit;

install('live', $script =~ s/'\Q$version\E'/'1.10'/r);
is(sql($node, 'SELECT muid.muid_sql_version()', 'live'), '1.10', 'it says which version it is');
like(install('live', $script), qr/ERROR:  muid 1.10 is installed, which is newer/, 'and does not go back');

done_testing();
