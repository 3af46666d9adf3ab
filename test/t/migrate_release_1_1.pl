#!/usr/bin/perl
# A migration that release 1.1 began, built from its commit, can be finished.
use strict;
use warnings;

use Migrate;
use MuidTest;
use Test::More;

my $with_1_1 = released_program('1.1');
my $node = shop_node();
my @prepare = qw(prepare --time created_at);

my $schema = <<~'SQL';
	CREATE DOMAIN required AS int NOT NULL;
	CREATE TABLE customers (id serial PRIMARY KEY, created_at timestamptz DEFAULT '2020-01-01', who int);
	CREATE TABLE follows (follower required REFERENCES customers, followee int REFERENCES customers);
	CREATE TABLE "a ""visit""; --" ("it's" int, CONSTRAINT "a, b" FOREIGN KEY ("it's") REFERENCES customers
	    MATCH FULL ON UPDATE CASCADE ON DELETE SET NULL ("it's") DEFERRABLE INITIALLY DEFERRED, day int) PARTITION BY LIST (day);
	CREATE TABLE visits PARTITION OF "a ""visit""; --" DEFAULT;
	COMMENT ON CONSTRAINT "a, b" ON "a ""visit""; --" IS 'it''s \ here';
	INSERT INTO customers (who) VALUES (1), (2);
	INSERT INTO follows VALUES (1, 2);
	INSERT INTO visits VALUES (2, 1);
	SQL
my $links = <<~'SQL';
	SELECT a.who, b.who, c.who FROM follows, visits, customers a, customers b, customers c
	WHERE (a.id, b.id, c.id) = (follower, followee, "it's")
	SQL
my $foreign_key = q{SELECT pg_get_constraintdef(oid), obj_description(oid) FROM pg_constraint WHERE conrelid = '"a ""visit""; --"'::regclass};

sub prepare_with_1_1
{
	return $with_1_1->(sub { unlike(migrate_ok('release 1.1', @prepare), qr/warning/, 'it is the old program') });
}

new_shop($schema);
my ($dump, $old_foreign_key) = (dump_shop('--schema-only'), shop($foreign_key));
prepare_with_1_1();
migrate_ok('its job', 'abort');
is(dump_shop('--schema-only'), $dump, 'abort leaves the schema as it was');

prepare_with_1_1();
like(migrate_ok('its job, as it stands', 'switch'), qr/follows exchange places.*each id shows its row's number/s, 'what 1.1 did is announced');
is(shop($links), '1|2|2', 'the links are right');
like(sql_error($node, 'INSERT INTO follows DEFAULT VALUES', 'shop'), qr/23502/, q{a domain's NOT NULL is kept});

new_shop($schema);
prepare_with_1_1();
migrate_ok('its job, brought up to date', @prepare);
shop('INSERT INTO customers (who) VALUES (3)');
unlike(migrate_ok('its job, brought up to date', 'switch'), qr/exchange places/, 'prepare puts the columns in order');
is(shop("$links; SELECT count(*) FROM customers WHERE id = muid_at(created_at, id_old)"), "1|2|2\n3", 'and keeps to the slots of 1.1');

# Release 1.1 fails just after its switch, and someone adds to what it has stored.
new_shop(<<~"SQL");
	$schema
	RESET ROLE;
	CREATE FUNCTION stop() RETURNS event_trigger LANGUAGE plpgsql AS
	    'BEGIN IF current_query() ~ ''^ALTER.*VALIDATE'' THEN RAISE ''stopped''; END IF; END';
	SQL
prepare_with_1_1();
sql($node, 'CREATE EVENT TRIGGER stop ON ddl_command_start EXECUTE FUNCTION stop()', 'shop');
$with_1_1->(sub { migrate_fails('release 1.1 switches', qr/^switched.*error: stopped/ms, 'switch') });
shop(<<~'SQL');
	DO $$ BEGIN
	    EXECUTE (SELECT format('COMMENT ON SEQUENCE %s IS %L', oid::regclass,
	                 jsonb_insert(obj_description(oid)::jsonb, '{remaining,validate,0}', '"ANALYZE public.follows; DELETE FROM public.follows"'))
	             FROM pg_class WHERE relname ~ '^_muid_\d+$');
	END $$;
	RESET ROLE;
	DROP EVENT TRIGGER stop;
	SQL
like(migrate_ok('its stored statements', 'switch'), qr/DELETE FROM.* is left out/, 'one of another shape is reported');
is(shop($links), '1|2|2', 'and is not run');
is(shop($foreign_key), $old_foreign_key, 'the partitioned table has its foreign key again');
is(shop(q{SELECT count(*), to_regclass('_muid_' || 'customers'::regclass::oid) FROM pg_constraint WHERE contype = 'f' AND NOT convalidated}),
	'0|', 'the job is complete');

done_testing();
