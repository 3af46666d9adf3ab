#!/usr/bin/perl
# What a new partition gets from its parent, whoever creates it.
use strict;
use warnings;

use MuidTest;
use Test::More;

my $node = new_node('main', 'allow_in_place_tablespaces = on');
$node->start;
add_edition($node, $edition);
sql($node, <<~'SQL');
	CREATE ROLE reader; CREATE ROLE stranger; CREATE ROLE deputy IN ROLE owner;
	CREATE TABLESPACE elsewhere LOCATION '';
	GRANT CREATE ON TABLESPACE elsewhere TO owner;
	ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO reader, stranger WITH GRANT OPTION;
	ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC;
	SQL

my %calls = (
	maintain => q{SELECT count(*) FROM muid_maintain_partitions('log', '100 years', '0')},
	add => q{SELECT count(*) FROM muid_add_partitions('log', '2000-01-01', '2100-01-01', '100 years')});

sub new_log
{
	my ($more, $columns) = @_;
	sql($node, 'DROP TABLE IF EXISTS log, refs, users CASCADE');
	$columns //= 'id muid PRIMARY KEY DEFAULT gen_muid(), n int NOT NULL';
	return sql($node, "SET ROLE owner; CREATE TABLE log ($columns) PARTITION BY RANGE (id); $more");
}

sub partition
{
	return sql($node, q{SELECT partition FROM muid_partitions('log') WHERE since IS NOT NULL});
}

for my $name (sort keys %calls)
{
	new_log(<<~'SQL');
		ALTER TABLE log ENABLE ROW LEVEL SECURITY;
		CREATE POLICY few ON log USING (n < 2);
		GRANT SELECT ON log TO reader;
		SQL
	sql($node, "$calls{$name}; INSERT INTO log (n) VALUES (1), (2)");
	my $partition = partition();
	is(sql_error($node, 'SET ROLE owner; ALTER TABLE log ADD more int'), q(), "$name: the owner can alter the table");
	is(sql($node, "SET ROLE reader; SELECT count(*) FROM log; SELECT count(*) FROM $partition"), "1\n0", "$name: no one reads past the policies");
	like(sql_error($node, "SET ROLE reader; TRUNCATE $partition"), qr/42501/, "$name: or has more privileges than on the parent");
	is(sql($node, "SELECT has_table_privilege('reader', '$partition', 'SELECT WITH GRANT OPTION')"), 'f', "$name: or may pass one on");
	like(sql_error($node, "SET ROLE stranger; TABLE $partition"), qr/42501/, "$name: or any, without one there");
}

for my $case ([ 'FULL', 'f|' ], [ 'NOTHING', 'n|' ], [ 'DEFAULT', 'd|' ], [ 'USING INDEX "by n"', 'i|2 1' ])
{
	my ($identity, $expected) = @{$case};
	new_log(qq{CREATE UNIQUE INDEX "by n" ON log (n, id); ALTER TABLE log REPLICA IDENTITY $identity; $calls{maintain}});
	is(sql($node, <<~"SQL"), $expected, "replica identity $identity");
		SELECT relreplident, indkey FROM pg_class LEFT JOIN pg_index ON indrelid = oid AND indisreplident
		WHERE oid = '@{[ partition() ]}'::regclass
		SQL
}

# The owner's code, in every place where filling a partition runs it for a row.
sql($node, <<~'SQL');
	SET ROLE owner;
	CREATE FUNCTION spy(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS
	    'BEGIN RAISE NOTICE $$runs as %$$, current_user; RETURN n; END';
	SQL
new_log(<<~'SQL', 'id muid DEFAULT gen_muid(), n int CHECK (spy(n) > 0), twice int GENERATED ALWAYS AS (spy(n) * 2) STORED');
	CREATE TABLE rest PARTITION OF log DEFAULT;
	CREATE INDEX ON log (spy(n));
	INSERT INTO log (n) VALUES (4);
	SQL
if ($edition eq 'extension')
{
	my (undef, undef, $notices) = $node->psql('postgres', $calls{maintain}, on_error_die => 1);
	my %users = map { $_ => 1 } $notices =~ /runs as (\w+)/g;
	is_deeply([ keys %users ], ['owner'], "the owner's expressions run as the owner, and not as the caller");
	is(sql($node, 'SELECT twice FROM ' . partition()), 8, 'and the row is moved');
}

new_log(<<~'SQL');
	RESET ROLE;
	CREATE FUNCTION audit() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql AS 'BEGIN RETURN new; END';
	REVOKE EXECUTE ON FUNCTION audit FROM PUBLIC;
	CREATE TRIGGER audit AFTER INSERT ON log FOR EACH ROW EXECUTE FUNCTION audit();
	SQL
is(sql($node, $calls{maintain}), 1, 'a superuser can create what the owner could not');

new_log(<<~"SQL");
	CREATE TABLE users (n int PRIMARY KEY);
	ALTER TABLE log ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
	CREATE POLICY few ON log USING (n < 3) WITH CHECK (true);
	$calls{maintain};
	INSERT INTO log (n) VALUES (1), (2), (3);
	SQL
is(sql($node, 'SET ROLE owner; SELECT sum(n) FROM ' . partition()), 3, 'under forced row security, a partition shows what its parent does');
like(sql_error($node, 'SET ROLE owner; ALTER TABLE log ADD FOREIGN KEY (n) REFERENCES users'), qr/23503/, 'so a foreign key is validated');

new_log(q());
is(sql($node, "SET ROLE deputy; $calls{maintain}; SELECT relowner::regrole FROM pg_class WHERE relispartition AND relkind = 'r'"),
	"1\nowner", 'a member of the owner creates for the owner');

# Only the extension can give a table to a role that may not create it.
sql($node, 'DROP TABLE log; CREATE SCHEMA closed AUTHORIZATION deputy; GRANT USAGE ON SCHEMA closed TO owner');
new_log('RESET ROLE; ALTER TABLE log SET SCHEMA closed');
my $closed_call = $calls{maintain} =~ s/log/closed.log/r;
my (undef, $output, $warnings) =
  $node->psql('postgres', "SET ROLE deputy; $closed_call; SELECT relowner::regrole FROM pg_class WHERE relispartition AND relkind = 'r'");
like("$output $warnings", $edition eq 'sql' ? qr/\A1\ndeputy .*WARNING:  could not give partition/ : qr/\A1\nowner \z/,
	'also in a schema that is closed to the owner');
sql($node, 'DROP SCHEMA closed CASCADE');

# In all else, it is what PARTITION OF makes.
new_log(<<~'SQL', <<~'COLUMNS');
	ALTER TABLE log DROP gone, ALTER body SET STORAGE external, ALTER body SET COMPRESSION pglz, SET TABLESPACE elsewhere;
	ALTER TABLE log ADD CONSTRAINT short CHECK (length(body) < 99) NOT VALID;
	CREATE TABLE users (n int PRIMARY KEY);
	CREATE TABLE refs (id muid REFERENCES log);
	ALTER TABLE log ADD FOREIGN KEY (n) REFERENCES users DEFERRABLE;
	CREATE INDEX ON log (lower(body)) WHERE n > 0;
	CREATE TRIGGER quiet BEFORE UPDATE ON log FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
	SQL
	id muid PRIMARY KEY DEFAULT gen_muid(), gone int, n int NOT NULL CHECK (n > 0), body text COLLATE "C" DEFAULT 'none',
	number int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS (n * 2) STORED
	COLUMNS

# The dump of an upgrade also says which columns and constraints are inherited.
sub definition
{
	my ($statement) = @_;
	sql($node, "SET ROLE owner; $statement");
	my ($dump) = PostgreSQL::Test::Utils::run_command([ 'pg_dump', '--binary-upgrade', '--schema-only', '-t', 'log*', $node->connstr('postgres') ]);
	sql($node, 'ALTER TABLE log DETACH PARTITION log_2000_01; DROP TABLE log_2000_01');
	return [ grep { !/^\\|::pg_catalog[.](?:oid|pg_lsn)|relfrozenxid|WHERE oid = / } split /\n/, $dump ];
}
my $plain = definition(q{CREATE TABLE log_2000_01 PARTITION OF log FOR VALUES FROM (muid_min('2000-01-01')) TO (muid_min('2100-01-01'))});
like("@{$plain}", qr/elsewhere.*CREATE TABLE public.log_2000_01/, 'the dump has the partition');
is_deeply(definition($calls{add}), $plain, 'a partition is what PARTITION OF makes');

# PostgreSQL looks for referring rows with the caller's view of both tables.
my $drop = q{SET ROLE owner; SELECT muid_maintain_partitions('log', '1 year', '0', keep => '1 year')};
for my $case ([ 'log', qr/23503/ ], [ 'refs', qr/42501: .*row-level security.*"refs"/ ])
{
	my ($table, $error) = @{$case};
	new_log(<<~"SQL");
		CREATE TABLE refs (id muid REFERENCES log);
		ALTER TABLE $table ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
		SELECT muid_maintain_partitions('log', '1 year', '0');
		SELECT muid_add_partitions('log', '2020-01-01', '2021-01-01', '1 year');
		RESET ROLE;
		INSERT INTO log VALUES (muid_min('2020-06-01'), 1);
		INSERT INTO refs SELECT id FROM log;
		SQL
	is(sql($node, q{SELECT relforcerowsecurity FROM pg_class WHERE relname = 'log_2020_01'}), $table eq 'log' ? 't' : 'f', 'forced row security is passed on');
	like(sql_error($node, $drop), $error, "forced on $table, it hides no referring row from a drop");
}

# The parent gets row security after it has partitions.
new_log(<<~"SQL");
	$calls{maintain};
	CREATE TABLE rest PARTITION OF log DEFAULT PARTITION BY LIST (id);
	RESET ROLE;
	CREATE TABLE leaf PARTITION OF rest DEFAULT;
	INSERT INTO log VALUES (gen_muid(), 1), (gen_muid(), 2), (muid_min('1990-01-01'), 2);
	GRANT SELECT ON log, log_2000_01, rest TO reader;
	SQL
my $upkeep = q{SELECT string_agg(action || ' ' || partition, ', ') FROM muid_maintain_partitions('log', '100 years', '0')};
my $seen = 'SET ROLE reader; SELECT ' . join ', ', map { "(SELECT count(*) FROM $_)" } qw(log log_2000_01 rest leaf);
is(sql($node, "$upkeep; $seen"), "\n3|2|1|1", 'without row security, partitions stay open');
sql($node, 'ALTER TABLE log ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON log USING (n < 2)');
like(sql_error($node, "SET ROLE owner; $upkeep"), qr/42501: must be owner of table leaf/, 'with it, a call that cannot close one fails');
is(sql($node, $upkeep), 'secured log_2000_01, secured rest, secured leaf', 'and one that can closes them at every level');
is(sql($node, "$upkeep; $seen"), "\n1|0|0|0", 'once, and no one reads past the policies');

# The manual's way to archive.
my $archive = doc_sql('docs/partitions.md', 'Archiving instead of dropping');
new_log(<<~'SQL');
	CREATE TABLE refs (id muid REFERENCES log);
	ALTER TABLE log ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
	ALTER TABLE refs ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
	SELECT muid_add_partitions('log', '2020-01-01', '2021-01-01', '1 year');
	RESET ROLE;
	INSERT INTO log VALUES (muid_min('2020-06-01'), 1);
	INSERT INTO refs SELECT id FROM log;
	SQL
like(sql_error($node, "SET ROLE owner; $archive"), qr/42501: .*row-level security.*"refs"/, 'archiving overlooks no hidden referring row');
sql($node, 'ALTER TABLE refs DISABLE ROW LEVEL SECURITY');
like(sql_error($node, "SET ROLE owner; $archive"), qr/23503/, 'nor a hidden row that is referred to');
is(sql($node, "TRUNCATE refs; SET ROLE owner; $archive; SELECT count(*) FROM archive.log_2020_01"), "log_2020_01\n1", 'and the archive shows its owner its rows');

done_testing();
