#!/usr/bin/perl
# A random schema means the same after muid-migrate as before, in both editions.
# MUID_MIGRATE_SCHEMAS sets how many each edition gets, and MUID_MIGRATE_SEED the first seed.
use strict;
use warnings;

use Migrate;
use MuidTest;
use RandomShop qw(random_shop);
use Test::More;

my $schemas = $ENV{MUID_MIGRATE_SCHEMAS} // 2;
my $seed = $ENV{MUID_MIGRATE_SEED} // 1;
my $node = shop_node();

# The rows that a query gives or a write touches, or its error.  Nothing is kept.
my $outcome = <<~'SQL';
	CREATE FUNCTION pg_temp.outcome(statement text) RETURNS text LANGUAGE plpgsql AS $$
	DECLARE
	    result text;
	BEGIN
	    SET CONSTRAINTS ALL IMMEDIATE;
	    EXECUTE format('WITH r AS (%s %s) SELECT array_agg(r::text ORDER BY r::text) FROM r',
	                   statement, CASE WHEN statement !~ '^SELECT' THEN 'RETURNING true' END) INTO result;
	    RAISE SQLSTATE 'UNDO0';
	EXCEPTION
	    WHEN SQLSTATE 'UNDO0' THEN RETURN result;
	    -- A DELETE can break several foreign keys, and no order among those is promised.
	    WHEN OTHERS THEN RETURN CASE WHEN statement ~ '^DELETE' THEN 'refused' ELSE 'refused with ' || SQLSTATE END;
	END $$;
	SQL

sub behaviour
{
	my ($shop) = @_;
	my $statements = join ', ', map { "(\$\$$_\$\$)" } @{ $shop->{statements} };
	my $query = <<~"SQL";
		SELECT current_user, statement, pg_temp.outcome(statement) FROM (
		    VALUES $statements
		    UNION SELECT format(query, relname) FROM pg_class, unnest(ARRAY[
		        'SELECT who FROM %I', 'SELECT v.who, c.who FROM %I v LEFT JOIN customers c ON c.id = v.k']) AS query
		    WHERE relname ~ '_(inner|outer)\$') AS statements (statement)
		ORDER BY statement;
		SQL
	my $link_order = <<~'SQL';
		SELECT relname, array_agg(attname ORDER BY attnum) FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		WHERE relkind IN ('r', 'p') AND relpersistence <> 't' AND relname ~ '^table'
		  AND attnum > 0 AND NOT attisdropped AND attname !~ '^(who|n|_muid.*)$' GROUP BY 1 ORDER BY 1
		SQL
	return [ split /\n/, shop("$outcome $query SET ROLE app; $query $link_order") ];
}

sub fill_in
{
	my ($shop, %types) = @_;
	return $shop->{schema} =~ s/(?<!:):(key|reference|like|value)\b/$types{$1} \/\/ q()/ger;
}

for my $name (@editions)
{
	sql($node, 'DROP DATABASE empty_shop; CREATE DATABASE empty_shop');
	add_edition($node, $name, 'empty_shop');
	sql($node, 'CREATE EXTENSION citext SCHEMA public', 'empty_shop');

	for (1 .. $schemas)
	{
		my $shop = random_shop($seed);
		my $label = "$name, seed " . $seed++;

		new_shop(fill_in($shop, key => 'muid DEFAULT gen_muid()', reference => 'muid', value => 'gen_muid()'));
		shop("ALTER TABLE customers ADD id_old @{[ $shop->{key} =~ s/number/bigint/r ]}; CREATE UNIQUE INDEX customers_id_old_key ON customers (id_old)");
		my $expected = dump_shop('--schema-only');

		new_shop(fill_in($shop, %{$shop}));
		my $before = behaviour($shop);
		migrate_ok($label, 'prepare', $shop->{from} ? ('--from', $shop->{from}) : qw(--time created_at));
		is_deeply(behaviour($shop), $before, "$label: rows, privileges and refusals are the same after prepare");
		migrate_ok($label, 'switch');
		is_deeply(behaviour($shop), $before, "$label: and after the switch");
		same_schema(dump_shop('--schema-only'), $expected, "$label: the schema is that of a new database");
		ok((grep { /refused with 23/ } @{$before}) && (grep { /_inner.*[|][{]/ } @{$before}), "$label: there were refusals and rows to compare");
	}
}

done_testing();
