#!/usr/bin/perl
# A database owner installs the extension into a schema full of look-alikes.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = new_node('main');
$node->start;
sql($node, 'CREATE ROLE owner; CREATE DATABASE owned OWNER owner');

sub as_owner
{
	my ($query) = @_;
	return sql($node, "SET ROLE owner; $query", 'owned');
}

# A decoy for each built-in function and type that the extension names.  A
# function that is called fails the test; one that is linked is found below.
my $code = join q(), map { slurp_file($_) } glob("$source/muid--*.sql"), "$source/src/pg/locate.c";
my %words = map { $_ => 1 } $code =~ /(\w+)/g;
my $names = '{' . join(',', map { qq("$_") } keys %words) . '}';
my $decoys = as_owner(<<~"SQL");
	CREATE SCHEMA "own schema";
	SELECT format('CREATE FUNCTION "own schema".%I(%s) RETURNS boolean LANGUAGE plpgsql AS %L',
	              proname, arguments, 'BEGIN RAISE \$\$decoy called\$\$; END')
	FROM (SELECT DISTINCT proname FROM pg_proc WHERE proname = ANY ('$names')) p,
	     unnest('{text, oid, integer, "oid, text", "oid, smallint, text"}'::text[]) arguments \\gexec
	SELECT format('CREATE DOMAIN "own schema".%I AS point', typname)
	FROM pg_type WHERE typname = ANY ('$names') \\gexec
	CREATE FUNCTION "own schema".decoy(anyelement, anyelement) RETURNS boolean
	    LANGUAGE plpgsql AS 'BEGIN RAISE \$\$decoy called\$\$; END';
	CREATE FUNCTION "own schema".decoy(oid, regclass) RETURNS boolean
	    LANGUAGE plpgsql AS 'BEGIN RAISE \$\$decoy called\$\$; END';
	CREATE OPERATOR "own schema".= (LEFTARG = oid, RIGHTARG = regclass, FUNCTION = "own schema".decoy);
	SELECT format('CREATE OPERATOR "own schema".%s (LEFTARG = anyelement, RIGHTARG = anyelement,
	                                                FUNCTION = "own schema".decoy)', name)
	FROM unnest('{=, <>, <, <=, >, >=}'::text[]) name \\gexec
	SELECT count(*) FROM pg_proc WHERE proowner = 'owner'::regrole;
	SQL
cmp_ok($decoys, '>', 100, 'the decoys are in place');

as_owner('CREATE EXTENSION muid SCHEMA "own schema"');
is(sql($node, <<~'SQL', 'owned'), 0, 'nothing of the extension depends on a decoy');
	WITH decoys AS (SELECT classid, objid FROM pg_shdepend WHERE refobjid = 'owner'::regrole)
	SELECT count(*) FROM pg_depend
	WHERE (refclassid, refobjid) IN (TABLE decoys) AND (classid, objid) NOT IN (TABLE decoys)
	  AND refclassid NOT IN ('pg_namespace'::regclass, 'pg_extension'::regclass)
	  AND NOT (classid = 'pg_type'::regclass AND deptype = 'i')
	SQL

is(as_owner(<<~'SQL'), "t_2026_01\nt_2026_01\nt|id", 'its functions call no decoy, even first in the path');
	SET search_path = "own schema", pg_catalog;
	CREATE DOMAIN key AS muid;
	CREATE FUNCTION decoy(key, muid) RETURNS boolean
	    LANGUAGE plpgsql AS 'BEGIN RAISE $$decoy called$$; END';
	CREATE OPERATOR = (LEFTARG = key, RIGHTARG = muid, FUNCTION = decoy);
	CREATE TABLE t (id key PRIMARY KEY) PARTITION BY RANGE (id);
	SELECT muid_add_partitions('t', '2026-01-01', '2026-02-01', '1 month');
	SELECT partition FROM muid_partitions('t');
	INSERT INTO t VALUES (muid_min('2026-01-02'));
	SELECT * FROM muid_locate(muid_min('2026-01-02'));
	SQL

like(sql_error($node, 'SET ROLE owner; SELECT "own schema".muid_generator_reset()', 'owned'),
	qr/42501/, "the owner cannot move the cluster's generator");

is(as_owner(q{SET client_min_messages = warning; DROP EXTENSION muid CASCADE; SELECT count(*) FROM pg_operator WHERE oprcode::text ~ 'muid'}),
	0, 'the owner can drop the extension, and its operators go');

sql($node, 'CREATE DATABASE squatted OWNER owner');
like(sql_error($node, <<~'SQL', 'squatted'), qr/42723: function "gen_muid" already exists/, 'a function with one of our names is never adopted');
	SET ROLE owner;
	CREATE FUNCTION gen_muid() RETURNS int RETURN 1;
	CREATE EXTENSION muid;
	SQL

done_testing();
