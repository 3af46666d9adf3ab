# Random schemas for muid-migrate, made of each kind of object that it carries over.
#
# A schema is a template, in which :key, :reference and :like stand for what
# differs between old keys and muids.  "who" says which customer a row means, and a
# view shows a key only as "k", so that rows can be compared across a migration.
package RandomShop;

use strict;
use warnings;

use Exporter qw(import);

our @EXPORT_OK = qw(random_shop);

my @KEYS = (
	{ key => 'bigint', reference => 'integer', value => '100 - n' },
	{ key => 'varchar(24)', reference => 'varchar(24)', value => q{'5e0be100' || left(md5(n::text), 16)}, like => 'varchar_pattern_ops', from => 'objectid' },
	{ key => 'text', reference => 'varchar', value => 'md5(n::text)', like => 'text_pattern_ops' },
	{ key => 'char(32)', reference => 'char(32)', value => 'md5(n::text)', like => 'bpchar_pattern_ops' },
	{ key => 'number', reference => 'number', value => 'n * 7' },
	{ key => 'uuid', reference => 'uuid', value => 'md5(n::text)::uuid' });

sub _pick { my @choices = @_; return $choices[ rand @choices ]; }

sub _maybe { my @choices = @_; return rand() < 0.5 ? _pick(@choices) : q(); }

# A table with two links, which may have the name of the key or of a column that is none.
sub _table
{
	my ($name) = @_;
	my $link = _pick('id', 'customer_id', '"Whose %s"');
	my $partitioned = rand() < 0.3;
	my @columns = ('who int', 'n int', "$link :reference " . _maybe('NOT NULL'), 'other :reference');
	push @columns, splice @columns, rand @columns, 1 for 1 .. 3;
	my $action = join q( ), _maybe('ON DELETE CASCADE', 'ON DELETE RESTRICT'), _maybe('ON UPDATE CASCADE'), _maybe('DEFERRABLE', 'DEFERRABLE INITIALLY DEFERRED');
	my $definition = "CREATE TABLE $name (@{[ join ', ', @columns ]})" . ($partitioned ? <<~"SQL" : ";\n");
		 PARTITION BY RANGE (n);
		CREATE TABLE ${name}_low PARTITION OF $name FOR VALUES FROM (0) TO (4);
		CREATE TABLE ${name}_rest PARTITION OF $name DEFAULT;
		SQL
	$definition .= <<~"SQL";
		ALTER TABLE $name ADD CONSTRAINT ${name}_link FOREIGN KEY ($link) REFERENCES customers $action;
		ALTER TABLE $name ADD CONSTRAINT ${name}_other FOREIGN KEY (other) REFERENCES customers @{[ _maybe('ON DELETE SET NULL') ]};
		INSERT INTO $name (who, n, $link, other)
		SELECT a.who, a.who, a.id, b.id FROM customers a LEFT JOIN customers b ON b.who = a.who + 1 WHERE a.who % @{[ _pick(2, 3) ]} > 0;
		SQL
	return { name => $name, link => $link, definition => $definition };
}

# In "tags", the column "id" is not a key, and its casts decide which rows match.
sub _query
{
	my ($table, $link) = @_;
	return _pick(
		"SELECT c.id AS k, t.who FROM customers c JOIN $table t ON t.$link = c.id",
		"SELECT c.id AS k, count(t.n)::int + c.who AS who FROM customers c LEFT JOIN $table t ON c.id = t.other GROUP BY c.id",
		"SELECT t.$link AS k, t.who FROM $table t WHERE t.$link IS DISTINCT FROM t.other AND t.other IN (SELECT id FROM customers WHERE who > 2)",
		"SELECT c.id AS k, a.who + b.who AS who FROM customers c, $table t, tags a, tags b WHERE t.$link = c.id AND a.id::text = b.id::text AND a.who = c.who",
		"SELECT c.id AS k, c.who FROM customers c WHERE EXISTS (SELECT FROM $table t WHERE t.$link = c.id)"
		  . ' AND NOT EXISTS (SELECT FROM tags c, tags t WHERE t.id::text = c.id::text AND c.who <> t.who)',
		"WITH pair AS (SELECT $link AS a, other AS b, who FROM $table) SELECT x.a AS k, y.who FROM pair x JOIN pair y ON x.b = y.a");
}

sub _views
{
	my ($table, $link) = @_;
	my $kind = _pick('VIEW', 'MATERIALIZED VIEW');
	my @statements = (
		"CREATE $kind ${table}_inner " . _maybe($kind eq 'VIEW' ? 'WITH (security_invoker)' : 'WITH (fillfactor = 70)') . ' AS ' . _query($table, $link),
		_maybe("COMMENT ON $kind ${table}_inner IS 'it''s inner'"),
		_maybe("GRANT SELECT ON ${table}_inner TO app", "GRANT SELECT (who) ON ${table}_inner TO app"),
		_maybe(map { "CREATE $_ ${table}_outer AS SELECT v.k, c.who FROM ${table}_inner v JOIN customers c ON c.id = v.k" } 'VIEW', 'MATERIALIZED VIEW'));
	push @statements, "CREATE INDEX ${table}_stored ON ${table}_inner " . _pick('(k)', '(k :like, who)', '(who) WHERE k IS NOT NULL') if $kind ne 'VIEW';
	return @statements;
}

sub _objects
{
	my ($table, $link) = @_;
	my $visible = _pick("$link IN (SELECT id FROM customers WHERE who < 5)", "other IS NOT NULL AND $link <> other",
		"EXISTS (SELECT FROM customers c, tags a, tags b WHERE c.id = $table.$link AND a.id::text = b.id::text AND a.who = c.who AND b.who <> a.who)");
	return (
		_maybe("ALTER TABLE $table ADD CONSTRAINT ${table}_unique UNIQUE ($link, n)", "CREATE UNIQUE INDEX ${table}_unique ON $table (n, $link) WHERE other IS NOT NULL"),
		_maybe(map { "CREATE INDEX ${table}_index ON $table $_" } "($link :like)", "(other DESC) INCLUDE ($link)", "USING hash ($link)", "(($link = other), n)"),
		_maybe(map { "ALTER TABLE $table ADD CONSTRAINT ${table}_check CHECK $_" } "($link <> other)", "(num_nonnulls($link, other) > 0) NOT VALID"),
		_maybe("CREATE STATISTICS ${table}_statistics ON n, $link FROM $table", "CREATE STATISTICS ${table}_statistics ON n, ($link = other) FROM $table"),
		_maybe("CREATE TRIGGER veto BEFORE UPDATE ON $table FOR EACH ROW WHEN (OLD.other IS DISTINCT FROM NEW.other) EXECUTE FUNCTION veto()",
			"CREATE TRIGGER veto AFTER UPDATE OF $link ON $table FOR EACH ROW EXECUTE FUNCTION veto()"),
		_maybe("ALTER TABLE $table ENABLE ROW LEVEL SECURITY; CREATE POLICY some_rows ON $table USING ($visible)"),
		_maybe("CREATE PUBLICATION ${table}_published FOR TABLE $table (n, $link) WITH (publish = insert, publish_via_partition_root)"),
		_maybe("COMMENT ON COLUMN $table.$link IS 'a link'", "ALTER TABLE $table ALTER other SET STATISTICS 7"),
		_pick("GRANT ALL ON $table TO app", "GRANT SELECT (who, $link), INSERT, UPDATE (other) ON $table TO app"),
		_views($table, $link));
}

# Writes that any of those objects may refuse.
sub _writes
{
	my ($table, $link) = @_;
	my $key = sub { "(SELECT id FROM customers WHERE who = $_[0])" };
	return (
		(map { "INSERT INTO $table (n, $link, other) VALUES (1, @{[ $key->($_->[0]) ]}, @{[ $key->($_->[1]) ]})" } [ 1, 2 ], [ 2, 2 ], [ 0, 0 ], [ 0, 3 ], [ 6, 1 ]),
		"UPDATE $table SET other = NULL",
		"UPDATE $table SET $link = $link");
}

sub random_shop
{
	my ($seed) = @_;
	srand $seed;
	my %shop = %{ $KEYS[ $seed % @KEYS ] };
	my @tables = map { _table("table_$_") } 1 .. _pick(3, 4);
	$shop{schema} = join ";\n", <<~'SQL', (map { ($_->{definition}, _objects(@{$_}{qw(name link)})) } @tables), q();
		CREATE DOMAIN number AS bigint;
		CREATE TABLE customers (id :key PRIMARY KEY, who int, created_at timestamptz);
		INSERT INTO customers SELECT :value, n, timestamptz '2020-01-01' + n % 3 * interval '1 day' FROM generate_series(1, 8) n;
		CREATE TABLE tags (id citext, who int);
		INSERT INTO tags VALUES ('a', 1), ('A', 2), ('b', 4), ('B', 5);
		GRANT ALL ON customers, tags TO app;
		CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''veto''; END'
		SQL
	$shop{statements} = [
		(map { _writes(@{$_}{qw(name link)}) } @tables),
		(map { "DELETE FROM customers WHERE who = $_" } 1, 2, 6),
		map { "SELECT t.who, c.who FROM $_->{name} t LEFT JOIN customers c ON c.id = t.$_->{link}" } @tables
	];
	return \%shop;
}

1;
