#!/usr/bin/perl
# Links without a foreign key, and several keys in one job.  Each column named
# "means" has the names of the rows that its link must lead to.
use strict;
use warnings;

use Migrate;
use MuidTest;
use Test::More;
use Text::ParseWords qw(shellwords);

my $node = shop_node();

my $schema = <<~'SQL';
	CREATE TABLE customers (id serial PRIMARY KEY, name text, at timestamptz DEFAULT now());
	CREATE TABLE categories (id serial PRIMARY KEY, name text, at timestamp DEFAULT now(), last_customer_id int, means text);
	CREATE TABLE tags (id serial PRIMARY KEY, name text);
	CREATE TABLE orders (customer_id bigint NOT NULL, category_id int REFERENCES categories, means text);
	CREATE TABLE lists (customer_ids int[] NOT NULL, means text[]);
	CREATE TABLE logs ("Customer_ID" text, means text);
	CREATE TABLE comments (owner_type text, owner_id int NOT NULL, means text, UNIQUE (owner_type, owner_id)) PARTITION BY LIST (owner_type);
	CREATE TABLE comments_on_tags PARTITION OF comments FOR VALUES IN ('Tag');
	CREATE TABLE other_comments PARTITION OF comments DEFAULT;
	CREATE TABLE prices (customer_id numeric, paid boolean, valid_id date);
	CREATE INDEX ON lists USING gin (customer_ids);
	INSERT INTO customers (name) VALUES ('Ann'), ('Bob'), ('Cy');
	INSERT INTO categories (name, last_customer_id, means) VALUES ('fruit', 3, 'Cy'), ('nuts', NULL, NULL);
	INSERT INTO tags (name) VALUES ('red');
	INSERT INTO orders VALUES (1, 2, 'Ann nuts'), (2, 1, 'Bob fruit');
	INSERT INTO lists VALUES ('{3,1,NULL,3}', '{Cy,Ann,NULL,Cy}'), ('{}', '{}');
	INSERT INTO logs VALUES ('2', 'Bob'), (NULL, NULL);
	INSERT INTO comments VALUES ('Customer', 1, 'Ann'), ('Category', 1, 'fruit'), ('Tag', 1, 'red');
	SQL

# Works with either type of key.  It gives the rows that are wrong.
my $wrong_links = <<~'SQL';
	WITH c AS (SELECT id::text COLLATE "C", name FROM customers), k AS (SELECT id::text COLLATE "C", name FROM categories)
	SELECT * FROM (
	    SELECT 'orders', means, (SELECT name FROM c WHERE id = customer_id::text) || ' ' || (SELECT name FROM k WHERE id = category_id::text) FROM orders
	    UNION ALL SELECT 'categories', means, (SELECT name FROM c WHERE id = last_customer_id::text) FROM categories
	    UNION ALL SELECT 'logs', means, (SELECT name FROM c WHERE id = "Customer_ID"::text) FROM logs
	    UNION ALL SELECT 'lists', means::text,
	        ARRAY(SELECT name FROM unnest(customer_ids::text[]) WITH ORDINALITY AS item (id, n) LEFT JOIN c USING (id) ORDER BY n)::text FROM lists
	    UNION ALL SELECT 'comments', means, coalesce(CASE owner_type
	        WHEN 'Customer' THEN (SELECT name FROM c WHERE id = owner_id::text)
	        WHEN 'Category' THEN (SELECT name FROM k WHERE id = owner_id::text)
	        ELSE (SELECT name FROM tags WHERE id::text = owner_id::text) END, owner_id::text) FROM comments
	) AS links (place, means, leads_to) WHERE means IS DISTINCT FROM leads_to
	SQL

my @customers = qw(--table customers);
my @categories = qw(--table categories --zone UTC);

# The options that some questions suggest for a table.
sub suggested
{
	my ($table, @questions) = @_;
	return map { shellwords($_) } join(q(), @questions) =~ /^    --table $table (.*?)  [#]/gm;
}

new_shop($schema);
my @questions = questions_of(qw(plan --time at), @customers, @categories);
my @of_customers = suggested('customers', @questions);
my @of_categories = suggested('categories', @questions);
is_deeply(
	[ sort grep { /^public/ } @of_customers ],
	[ map { "public.$_" } qw(categories.last_customer_id comments.owner_id lists.customer_ids logs."Customer_ID" orders.customer_id) ],
	'the plan lists the likely links, by name and type');
is_deeply([ grep { /^public/ } @of_categories ], ['public.comments.owner_id'], 'but none that has a foreign key');

my @job = (qw(--time at), @customers, @of_customers, @categories, @of_categories);
is_deeply([ questions_of('plan', @job) ], [], 'with the suggestions, none is left');
my $plan = migrate_ok('with the suggestions', 'plan', @job);
is($plan =~ /gets no error, and matches no row/ ? 'sql' : 'extension', $edition, 'it says if an old key will silently match nothing');
like($plan, qr/comments.owner_id holds keys of public.categories in the 1 rows where/, 'the plan counts the rows of a condition');

like(migrate_ok('two keys', 'prepare', @job), qr/customers and public.categories are ready/, 'both are prepared');
is(shop(q{SELECT max(ctid) FROM orders}), '(0,4)', 'a table with links to both is filled once');
migrate_fails('a link cannot be forgotten', qr/this migration has --link/, qw(prepare --time at), @customers, @categories);
migrate_fails('nor can a table', qr/also changes the key of public.categories/, qw(prepare --time at), @customers, @of_customers);
migrate_fails('nor another be added', qr/public.tags is not part of the migration/, qw(switch --table customers --table tags));

# Writes of each kind, a child before its parent, a parent that comes back, and a rename.
shop(<<~'SQL');
	INSERT INTO orders VALUES (4, 1, 'Di fruit');
	INSERT INTO lists VALUES ('{4,2}', '{Di,Bob}');
	INSERT INTO comments VALUES ('Customer', 4, 'Di');
	INSERT INTO customers (name) VALUES ('Di');
	UPDATE comments SET owner_type = 'Customer', owner_id = 2, means = 'Bob' WHERE owner_type = 'Tag';
	UPDATE comments SET owner_type = 'Tag', means = 'red' WHERE owner_type = 'Category';
	INSERT INTO comments VALUES ('Category', 2, 'nuts');
	ALTER TABLE comments RENAME owner_type TO kind;
	UPDATE comments SET means = means;
	ALTER TABLE comments RENAME kind TO owner_type;
	SQL
migrate_ok('by its other table', qw(check --table categories));
shop(q{DELETE FROM customers WHERE id = 3; INSERT INTO customers VALUES (3, 'Cy', '2001-01-01'); INSERT INTO logs VALUES ('9')});
migrate_fails('an orphan that came after the check stops the switch', qr/"Customer_ID" is 9, which is not a key of public.customers/, 'switch');
shop(q{DELETE FROM logs WHERE "Customer_ID" = '9'});

migrate_ok('two keys', qw(switch --reversible));
is(shop($wrong_links), q(), 'new code follows every link');
is(old_code($wrong_links), q(), 'so does old code');
my $format = 'SELECT pg_typeof(customer_id), pg_typeof(customer_ids), pg_typeof(owner_id) FROM orders, lists, comments LIMIT 1';
is(shop($format), 'muid|muid[]|text', 'the links have their new types');

old_code(<<~'SQL');
	INSERT INTO orders VALUES (50, 1, 'Ed fruit');
	INSERT INTO lists VALUES ('{50,1}', '{Ed,Ann}');
	INSERT INTO comments VALUES ('Customer', 50, 'Ed');
	INSERT INTO customers (id, name) VALUES (50, 'Ed');
	SQL
old_code(q{UPDATE comments SET owner_type = 'Category', means = 'fruit' WHERE means = 'Ann'});
my $flo = shop('SELECT gen_muid()');
shop(<<~"SQL");
	INSERT INTO logs ("Customer_ID", means) VALUES ('$flo', 'Flo');
	INSERT INTO logs SELECT id::text, name FROM customers WHERE name = 'Bob';
	INSERT INTO lists (customer_ids, means) VALUES ('{$flo,NULL}', '{Flo,NULL}');
	INSERT INTO comments (owner_type, owner_id, means) VALUES ('Customer', '$flo', 'Flo'), ('Customer', '3', 'Cy');
	INSERT INTO customers (id, name) VALUES ('$flo', 'Flo');
	UPDATE comments SET owner_type = 'Other', owner_id = '77', means = '77' WHERE means = 'red';
	SQL
is(shop($wrong_links) . old_code($wrong_links), q(), 'each sees what the other wrote, even before the parent');
like(shop_error("INSERT INTO lists (customer_ids) VALUES ('{{$flo}}')"), qr/0A000.*one dimension/, 'an odd array is refused');
like(shop_error(q{INSERT INTO muid_before.lists VALUES ('{{1}}')}), qr/0A000.*one dimension/, 'also from old code');

my $ids = 'SELECT string_agg(%s::text, \' \' ORDER BY name) FROM customers';
my $given_out = shop(sprintf $ids, 'id');
migrate_ok('two keys', 'revert');
is(shop($format), 'bigint|integer[]|integer', 'a revert brings back the old types');
is(shop($wrong_links), q(), 'and every link');
migrate_ok('after a revert', 'prepare', @job);
migrate_ok('after a revert', 'switch');
is(shop($wrong_links), q(), 'a plain switch keeps every link');
is(shop(sprintf $ids, 'id'), $given_out, 'and every muid that was given out');
is(shop(q{SELECT count(*) FROM (SELECT relname FROM pg_class UNION ALL SELECT proname FROM pg_proc) AS ours WHERE relname ~ '^_muid'}),
	0, 'nothing of ours is left');

# Orphans
my $orphans = <<~'SQL';
	CREATE TABLE customers (id serial PRIMARY KEY, at timestamptz DEFAULT now());
	CREATE TABLE links (n int, one int, many int[] DEFAULT '{}', kind text, any_id varchar(12) COLLATE "C");
	CREATE INDEX ON links (any_id varchar_pattern_ops);
	INSERT INTO customers SELECT FROM generate_series(1, 2);
	INSERT INTO links VALUES (1, 1, '{1,7}', 'c', '1'), (2, 7, '{7}', 'c', '7'), (3, 2, NULL, 'c', 'nonsense'), (4, NULL, '{}', 'x', '1');
	SQL
my @links = ([qw(--link links.one)], [qw(--link links.many)], [ qw(--link links.any_id --where), q{kind = 'c' -- a comment} ]);
my $links_as_old_keys = <<~'SQL';
	SELECT n, (SELECT id_old FROM customers WHERE id = one), one IS NULL,
	       (SELECT array_agg(id_old ORDER BY place) FROM unnest(many) WITH ORDINALITY AS item (id, place) LEFT JOIN customers USING (id)),
	       num_nulls(VARIADIC many), coalesce((SELECT 'customer ' || id_old FROM customers WHERE id::text = any_id), any_id)
	FROM links ORDER BY n
	SQL
my $settled = <<~'END' =~ s/\n\z//r;
	1|1|f|{1,NULL}|1|customer 1
	2||t|{NULL}|1|7
	3|2|f|||nonsense
	4||t||0|1
	5|8|f|{8,NULL}|1|customer 8
	6||t||0|9
	END
my $late_rows = q{INSERT INTO links (n, one, many, kind, any_id) VALUES (5, 8, '{8,9}', 'c', '8'), (6, 9, '{}', 'c', '9')};

new_shop($orphans);
my $listed = migrate_fails('orphans are listed', qr/--orphans null/, qw(plan --time at), map { @{$_} } @links);
like($listed, qr/\Q$_\E/, "among them: $_") for 'one is 7, which is not', 'many is {1,7}, which is not', 'any_id is nonsense, which is not';
migrate_fails('and stop prepare', qr/has \d row.s. that can have no new id/, qw(prepare --time at), map { @{$_} } @links);
my @lenient = (qw(--time at), map { (@{$_}, qw(--orphans null)) } @links);
migrate_ok('with --orphans', 'prepare', @lenient);
shop($late_rows);
migrate_ok('with --orphans', 'check');
shop('INSERT INTO customers VALUES (8)');
migrate_fails('a link with a default has no way back', qr/links.many has a default/, qw(switch --reversible));
migrate_ok('with --orphans', 'switch');
is(shop($links_as_old_keys), $settled, 'orphans become null or stay text, unless their parent has come');
is(shop('INSERT INTO links DEFAULT VALUES RETURNING many'), '{}', 'an empty default stays');

new_shop("$orphans; ALTER TABLE links ALTER many DROP DEFAULT");
migrate_ok('orphans with both keys', @{$_}) for [ 'prepare', @lenient ], [qw(switch --reversible)];
old_code("$late_rows; INSERT INTO customers VALUES (8); UPDATE links SET n = n WHERE n < 5");
is(old_code('SELECT one, many, any_id FROM links WHERE n = 2'), '7|{7}|7', 'old code keeps its orphans');
shop('UPDATE links SET many = (SELECT id FROM customers WHERE id_old = 2) || many WHERE n = 5');
is(old_code('SELECT many FROM links WHERE n = 5'), '{2,8,9}', 'even in an array that new code adds to');
shop('UPDATE links SET many = many[2:] WHERE n = 5');
migrate_ok('orphans with both keys', 'finish');
is(shop($links_as_old_keys), $settled, 'finish settles them in the same way');

# An import, whose links could be converted without a parent.
new_shop(<<~'SQL');
	CREATE TABLE customers (id text PRIMARY KEY DEFAULT '5e0be100' || left(md5(random()::text), 16));
	CREATE TABLE notes (customer_id varchar(24));
	INSERT INTO customers DEFAULT VALUES;
	INSERT INTO notes SELECT id FROM customers;
	SQL
migrate_ok('an import', @{$_}) for [qw(prepare --from objectid --link notes.customer_id)], [qw(switch --reversible)];
old_code('WITH made AS (INSERT INTO customers DEFAULT VALUES RETURNING id) INSERT INTO notes SELECT id FROM made');
my $native = shop('WITH made AS (INSERT INTO customers (id) VALUES (gen_muid()) RETURNING id) INSERT INTO notes (customer_id) TABLE made RETURNING customer_id');
migrate_ok('an import', 'revert');
shop('UPDATE customers SET id = id; UPDATE notes SET customer_id = customer_id');
migrate_ok('an import', 'switch');
is( shop("SELECT count(*) FILTER (WHERE id = muid_from_objectid(id_old)), count(*) FILTER (WHERE id = '$native') FROM customers JOIN notes ON id = customer_id"),
	'2|1', 'the rows of old code have imported ids, and that of new code keeps its own');

new_shop("$schema; CREATE VIEW same AS SELECT 1 AS n FROM customers c JOIN categories k ON c.id = k.id;
	CREATE VIEW either AS SELECT id FROM customers UNION SELECT id FROM categories");
my $refusal = migrate_fails('equal old keys of two tables', qr/view public.same compares the keys of two tables/, qw(plan --time at), @customers, @categories);
unlike($refusal, qr/either/, 'two keys may share a column');
shop('DROP VIEW same');
for my $case (
	[ qr/is not a column of a table/, qw(--link orders.nothing) ],
	[ qr/is a column of a partition/, qw(--link other_comments.owner_id) ],
	[ qr/is no condition on public.orders: column "nothing"/, qw(--link orders.customer_id --where nothing) ],
	[ qr/is NOT NULL, so its orphans cannot/, qw(--link orders.customer_id --orphans null) ],
	[ qr/has the type date, which cannot hold/, qw(--link prices.valid_id) ],
	[ qr/changes in the switch, so --where cannot/, qw(--link orders.customer_id --where customer_id>0) ],
	[ qr/is an array, which takes no --where/, qw(--link lists.customer_ids --where true) ],
	[ qr/would hold two keys/, qw(--link orders.category_id), @categories ])
{
	my ($pattern, @options) = @{$case};
	migrate_fails("refused: @options", $pattern, qw(plan --time at), @customers, @options);
}

done_testing();
