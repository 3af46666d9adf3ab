#!/usr/bin/perl
# Sealed ids in both editions: their plans, their way to pgcrypto, and the manual's protected key.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = new_icu_node('main', 'track_functions = all');
$node->start;
sql($node, 'CREATE ROLE web_user LOGIN; CREATE ROLE "Anon, ymous"');

my $id = 'A2kXZ3W14Yc8Pl20';
my $sealed = 'cus_5nOGgUfkU3hqL5TxFykV2B';
my $key = q{'\x} . unpack('H*', pack 'C*', 0 .. 31) . q{'};
my $both_ways = "muid_seal('$id', 'cus', $key) || ' ' || muid_unseal('$sealed', 'cus', $key)::text";
my $decryptions = q{SELECT coalesce(sum(calls), 0) FROM pg_stat_xact_user_functions WHERE funcname = 'decrypt'};

sub check_plans
{
	my ($name) = @_;
	sql($node, <<~"SQL", $name);
		CREATE TABLE large (id muid PRIMARY KEY);
		INSERT INTO large SELECT gen_muid() FROM generate_series(1, 3000) UNION ALL VALUES ('$id'::muid);
		CREATE TABLE small (id muid PRIMARY KEY);
		INSERT INTO small SELECT id FROM large LIMIT 4;
		INSERT INTO small VALUES ('$id');
		ANALYZE large, small;
		SQL
	for my $table (qw(large small))
	{
		for my $mode (qw(custom generic))
		{
			my $prepare = "SET plan_cache_mode = force_${mode}_plan;
				PREPARE find (text, bytea) AS SELECT id FROM $table WHERE id = muid_unseal(\$1, 'cus', \$2);";
			my $find = "EXECUTE find ('$sealed', $key)";
			is(sql($node, "BEGIN; $prepare $find; $decryptions", $name), "$id\n1", "$name: a $mode plan on a $table table decrypts once");
			next if $table eq 'small';
			like(sql($node, "$prepare EXPLAIN $find", $name), qr/Index Cond: .*id/, "$name: and uses the index");
		}
	}
	like(sql($node, <<~'SQL', $name), qr/Index Cond: .*id/, "$name: so does a prefixed id");
		SET plan_cache_mode = force_generic_plan;
		PREPARE find (text) AS SELECT id FROM large WHERE id = muid_from_prefixed($1, 'cus');
		EXPLAIN EXECUTE find ('cus_A2kXZ3W14Yc8Pl20');
		SQL
	return is(sql($node, <<~"SQL", $name), 3001, "$name: parallel workers seal and unseal");
		SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off;
		SELECT count(*) FROM large WHERE id = muid_unseal(muid_seal(id, 'cus', $key), 'cus', $key);
		SQL
}

# One session, in which look-alikes of pgcrypto's functions come first in the path.
sub check_pgcrypto
{
	my ($name) = @_;
	my $session = $node->background_psql($name);
	$session->query_safe(<<~"SQL");
		SET ROLE owner; SET client_min_messages = warning;
		CREATE SCHEMA decoys; CREATE SCHEMA "Else where";
		SELECT format('CREATE FUNCTION decoys.%s RETURNS bytea LANGUAGE plpgsql AS %L', signature, 'BEGIN RAISE \$\$decoy called\$\$; END')
		FROM unnest(ARRAY['encrypt(bytea, bytea, text)', 'decrypt(bytea, bytea, text)', 'length(bytea)', 'cardinality(bytea[])']) signature \\gexec
		SET search_path = decoys, pg_catalog, public, muid;
		CREATE FUNCTION pg_temp.outcome() RETURNS text LANGUAGE plpgsql AS \$\$
		DECLARE
		    key bytea := $key;
		    new_key bytea := sha256(uuid_send(gen_random_uuid())); -- or muid_unseal may remember its answer
		BEGIN
		    RETURN muid_seal('$id', 'cus', key) || ' ' || muid_unseal(muid_seal('$id', 'cus', new_key), 'cus', new_key)::text;
		EXCEPTION WHEN OTHERS THEN
		    RETURN SQLSTATE;
		END \$\$;
		SQL
	my $works = "$sealed $id";
	for my $step (
		[ 'is missing', q(), '55000' ],
		[ 'is created', 'CREATE EXTENSION pgcrypto SCHEMA public', $works ],
		[ 'is moved', q{RESET ROLE; ALTER EXTENSION pgcrypto SET SCHEMA "Else where"; SET ROLE owner}, $works ],
		[ 'has its schema renamed', 'ALTER SCHEMA "Else where" RENAME TO "a.b"', $works ],
		[ 'is dropped in a transaction', 'BEGIN; DROP EXTENSION pgcrypto', '55000' ],
		[ 'is created again there', 'CREATE EXTENSION pgcrypto SCHEMA public', $works ],
		[ 'is back after a rollback', 'ROLLBACK', $works ],
		[ 'is given a decoy', 'BEGIN; ALTER EXTENSION pgcrypto ADD FUNCTION decoys.encrypt', $works ],
		[ 'may not be called', 'RESET ROLE; REVOKE EXECUTE ON FUNCTION "a.b".decrypt FROM PUBLIC; SET ROLE owner', '42501' ],
		[ 'is called by a superuser', 'RESET ROLE', $works ],
		[ 'is called by the other role again', 'SET ROLE owner', '42501' ],
		[ 'is granted to a group', 'RESET ROLE; GRANT EXECUTE ON FUNCTION "a.b".decrypt TO web_user; GRANT web_user TO owner; SET ROLE owner', $works ],
		[ 'is lost with the membership', 'RESET ROLE; REVOKE web_user FROM owner; SET ROLE owner', '42501' ],
		[ 'is dropped', 'ROLLBACK; DROP EXTENSION pgcrypto', '55000' ])
	{
		my ($event, $change, $expected) = @{$step};
		is($session->query_safe("$change; SELECT pg_temp.outcome()"), $expected, "$name: pgcrypto $event");
	}

	# PL/pgSQL takes no new snapshot for an immutable expression.
	is($session->query_safe(<<~"SQL"), $works, "$name: pgcrypto is created by the statement that uses it");
		DO \$\$ DECLARE key bytea := $key; result text;
		BEGIN
		    CREATE EXTENSION pgcrypto SCHEMA public;
		    result := muid_seal('$id', 'cus', key);
		END \$\$;
		SELECT $both_ways;
		SQL

	$session->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
	sql($node, 'ALTER EXTENSION pgcrypto SET SCHEMA "a.b"; ALTER FUNCTION decoys.encrypt SET SCHEMA public', $name);
	is($session->query_safe('SELECT pg_temp.outcome()'), $works, "$name: pgcrypto is moved behind an old snapshot");
	$session->quit;
	return sql($node, 'DROP EXTENSION pgcrypto; DROP FUNCTION public.encrypt', $name);
}

sub check_restore
{
	my ($name, $default_privileges) = @_;
	my $copy = "${name}_copy";
	my $as_stranger = 'SET SESSION AUTHORIZATION "Anon, ymous";';
	sql($node, "CREATE DATABASE $copy OWNER owner; ALTER DATABASE $copy SET search_path = public, muid");
	sql($node, "SET ROLE owner; $default_privileges", $copy);
	my ($dump) = run_command([ 'pg_dump', '--no-owner', $node->connstr($name) ]);
	sql($node, "SET ROLE owner;\n$dump", $copy);
	is(sql($node, "$as_stranger SELECT count(*) FROM private.seal_keys", $copy), 0, "$name: a restore under default privileges shows no key");

	my ($closing) = doc_sql('docs/public-ids.md', 'A key that roles cannot read') =~ /^(DO .*)^COMMIT/ms;
	sql($node, "SET ROLE owner; CREATE TABLE private.unrelated (); RESET ROLE; $closing", $copy);
	like(sql_error($node, "$as_stranger $_", $copy), qr/42501/, "$name: after the manual's step, another role may not run $_")
	  for 'TABLE customers', q{SELECT customer('')}, map { "TABLE private.$_" } qw(seal_keys customers sealed_customers);
	is(sql($node, 'SET ROLE web_user; SELECT count(*) FROM customers, customer(id) AS found WHERE customers.name = $$n7$$', $copy), 1, "$name: the client's role may");
	return is(sql_error($node, "$as_stranger TABLE private.unrelated", $copy), q(), "$name: and other tables of the schema keep their grants");
}

sub check_recipe
{
	my ($name) = @_;
	my $as_user = 'SET SESSION AUTHORIZATION web_user;';
	my $generous = join q(), map { qq{ALTER DEFAULT PRIVILEGES GRANT ALL ON $_ TO PUBLIC, web_user, "Anon, ymous";} } qw(SCHEMAS TABLES SEQUENCES FUNCTIONS);
	sql($node, "SET ROLE owner; $generous" . doc_sql('docs/public-ids.md', 'A key that roles cannot read'), $name);
	is(sql($node, <<~'SQL', $name), "customer|web_user|EXECUTE\ncustomers|web_user|SELECT", "$name: default privileges open nothing");
		SELECT name, grantee::regrole, privilege_type
		FROM (SELECT relname, relacl FROM pg_class WHERE relowner = 'owner'::regrole AND relnamespace::regnamespace::text <> 'muid' UNION ALL
		      SELECT proname, proacl FROM pg_proc WHERE proname = 'customer') AS objects (name, acl), aclexplode(acl)
		WHERE grantee <> 'owner'::regrole ORDER BY name
		SQL
	like(sql_error($node, "BEGIN; GRANT ALL ON customers TO web_user; $as_user $_", $name), qr/55000/, "$name: no grant allows $_")
	  for 'DELETE FROM customers', q{UPDATE customers SET name = ''}, q{INSERT INTO customers (name) VALUES ('')};
	sql($node, q{INSERT INTO private.customers (name) SELECT 'n' || n FROM generate_series(1, 1000) n; ANALYZE}, $name);
	my ($plain, $secret, $public) = split /[|]/, sql($node, <<~'SQL', $name);
		SELECT id, encode(key, 'hex'), muid_seal(id, 'cus', key) FROM private.customers, private.seal_keys WHERE name = 'n7'
		SQL
	is(sql($node, "$as_user SELECT id FROM customers WHERE name = 'n7'", $name), $public, "$name: the view seals");

	my $scans = q{SELECT seq_scan, idx_scan FROM pg_stat_xact_user_tables WHERE relname = 'customers'};
	is(sql($node, "$as_user BEGIN; SELECT * FROM customer('$public'); $decryptions; $scans", $name),
		"$public|n7\n1\n0|1", "$name: the lookup decrypts once, and uses the index");

	like(sql_error($node, "$as_user $_", $name), qr/42501/, "$name: the role may not run $_")
	  for 'TABLE private.seal_keys', 'TABLE private.customers', 'TABLE private.sealed_customers';
	like(sql_error($node, "$as_user SELECT customer('$_')", $name), qr/22P02/, "$name: the lookup refuses $_") for $plain, "cus_$plain", $sealed;

	# All that the role can make the server say.  A debugged plan shows a value as bytes in decimal.
	my ($output, $messages);
	$node->psql($name, <<~"SQL", on_error_stop => 0, stdout => \$output, stderr => \$messages);
		\\set VERBOSITY verbose
		$as_user
		SET client_min_messages = debug5; SET debug_pretty_print = off;
		SET debug_print_parse = on; SET debug_print_rewritten = on; SET debug_print_plan = on;
		SET log_parameter_max_length_on_error = -1; SET plan_cache_mode = force_custom_plan;
		EXPLAIN (ANALYZE, VERBOSE) SELECT * FROM customers WHERE name = 'n7';
		EXPLAIN (ANALYZE, VERBOSE) SELECT * FROM customer('$public');
		SELECT customer('$sealed');
		SELECT id::int FROM customers WHERE name = 'n7';
		SELECT pg_get_viewdef(oid) FROM pg_class WHERE relname ~ 'customers';
		SELECT pg_get_functiondef('customer'::regproc);
		SELECT * FROM pg_stats WHERE schemaname = 'private';
		SQL
	my $said = "$output$messages";
	like($said, qr/muid_seal.*actual time.*PLANNEDSTMT.*22P02/s, "$name: the role has seen plans and errors");
	my $constants = join q(), map { pack 'c*', map { $_ > 127 ? $_ - 256 : $_ } split q( ) } $said =~ /:constvalue\s+\d+\s+\[([^\]]*)\]/g;
	like($constants, qr/cus/, "$name: and their constants");
	my $plain_bytes = pack 'H*', sql($node, "SELECT encode(muid_send('$plain'), 'hex')", $name);
	is(scalar(grep { index("$said$constants", $_) >= 0 } $secret, pack('H*', $secret), $plain, $plain_bytes), 0, "$name: but no key or plain id");
	is(log_count($node, qr/$secret/), 0, "$name: the server's log has no key");

	sql($node, 'SET ROLE owner; ' . doc_sql('docs/public-ids.md', 'Rotating a key'), $name);
	my $rotated = sql($node, "$as_user SELECT id FROM customers WHERE name = 'n7'", $name);
	isnt($rotated, $public, "$name: a new key seals");
	is(sql($node, "$as_user SELECT id FROM customer('$public'); SELECT id FROM customer('$rotated')", $name), "$rotated\n$rotated", "$name: and both unseal");

	check_restore($name, $generous);

	sql($node, 'DELETE FROM private.seal_keys', $name);
	like(sql_error($node, "$as_user $_", $name), qr/22023: invalid key/, "$name: without a key, $_ fails")
	  for 'TABLE customers', "SELECT customer('$public')";
	return;
}

for my $name (@editions)
{
	sql($node, "CREATE DATABASE $name");
	add_edition($node, $name, $name);
	check_pgcrypto($name);
	check_recipe($name);
	check_plans($name);
}

done_testing();
