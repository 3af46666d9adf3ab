# Seeded schemas that can be made with either uuid or muid, and what can be seen of them.
#
# A schema consists of parts.  Each is one way to use a condition on ids, and has
# a namespace of its own, with a table "t".  See twin.sql for what is observed.
package Twin;

use strict;
use warnings;

use Exporter qw(import);
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT = qw(draw_parts start_twin add_parts observe);    ## no critic (ProhibitAutomaticExportation)

my $pool_size = 24;

# {op} is any comparison, {order} an inequality, and {value} one id of the pool.
my @conditions = (
	'id {op} {value}',
	'{value} {op} id',
	'id {op} other',
	'id BETWEEN {value} AND {value}',
	'id BETWEEN SYMMETRIC {value} AND other',
	'id IN ({value}, {value}, {value})',
	'id NOT IN ({value}, {value})',
	'id {op} ANY (ARRAY[{value}, {value}]::{type}[])',
	'id {op} ALL (refs)',
	'other IS DISTINCT FROM id',
	'other IS NOT DISTINCT FROM {value}',
	'NULLIF(other, id) IS NULL',
	'NULLIF(id, {value}) {op} other',
	'CASE id WHEN {value} THEN true WHEN other THEN true ELSE false END',
	'(id, other) {order} ({value}, {value})',
	'(id, n) {order} ({value}, 3)',
	'(n % 3, id) {order} (1, {value})',
	'(id, n) = (other, n)',
	'(id, other) IS DISTINCT FROM (other, id)',
	'GREATEST(id, other) {op} LEAST(other, {value})',
	'coalesce(other, {value}) {op} id',
	'refs {op} ARRAY[other, id]',
	'refs @> ARRAY[id]',
	'array_position(refs, id) = 1',
	'shared.differ_in_sql(id, other)',
	'shared.later_in_plpgsql(id, other)');

my $table = 'CREATE TABLE t (id {type}, other {type}, n int, refs {type}[]';
my $plain = "$table);";
my $keyed = "$table, PRIMARY KEY (id));";

# Each of these takes any condition.
my %places = (
	check => "$table, CHECK ({condition}));",
	late_check => "$plain ALTER TABLE t ADD CHECK ({condition}) NOT VALID;",
	generated => "$table, flag boolean GENERATED ALWAYS AS ({condition}) STORED);",
	partial_index => "$plain CREATE INDEX i ON t (n) WHERE {condition}; CREATE VIEW v AS SELECT id FROM t WHERE n = 5 AND ({condition});",
	expression_index => "$plain CREATE UNIQUE INDEX i ON t ((n / 4), ({condition}));",
	partition_key => "$table) PARTITION BY LIST (({condition})); CREATE TABLE yes PARTITION OF t FOR VALUES IN (true);",
	statistics => "$plain CREATE STATISTICS s ON n, ({condition}) FROM t;",
	view => "$keyed CREATE VIEW v AS SELECT id FROM t WHERE {condition};",
	barrier => "$keyed CREATE VIEW v WITH (security_barrier) AS SELECT id FROM t WHERE {condition} WITH CHECK OPTION;",
	materialized => "$plain CREATE MATERIALIZED VIEW m AS SELECT id, other FROM t WHERE {condition}; CREATE UNIQUE INDEX i ON m (id);",
	policy => "$keyed ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING ({condition}); CREATE VIEW v WITH (security_invoker) AS TABLE t;",
	trigger => "$plain CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW WHEN ({condition of NEW}) EXECUTE FUNCTION shared.negate();",
	rule => "$plain CREATE RULE r AS ON INSERT TO t WHERE {condition of NEW} DO INSTEAD NOTHING;",
	function => "$plain CREATE FUNCTION f() RETURNS SETOF int STABLE BEGIN ATOMIC SELECT n FROM t WHERE {condition}; END; CREATE VIEW v AS SELECT f();");

my $view = "$keyed CREATE VIEW v AS";
my $unlisted = 'id NOT IN ({id 3}, {id 9})';
my %definitions = (
	join_on => "$view SELECT a.id FROM t a JOIN t b ON b.id = a.other",
	join_using => "$view SELECT id FROM t JOIN (SELECT other AS id FROM t) b USING (id)",
	full_join => "$view SELECT id FROM t FULL JOIN (SELECT other AS id FROM t) b USING (id)",
	natural_join => "$view SELECT id FROM t NATURAL JOIN (SELECT other AS id, n FROM t) b",
	in_subquery => "$view SELECT id FROM t WHERE id IN (SELECT other FROM t WHERE n < 3)",
	not_in_subquery => "$view SELECT id FROM t WHERE (id, n) NOT IN (SELECT other, n FROM t WHERE other IS NOT NULL)",
	row_subquery => "$view SELECT id FROM t WHERE (id, n) > (SELECT other, n FROM t WHERE n = 7)",
	sorted => "$view SELECT id, rank() OVER (PARTITION BY other ORDER BY id DESC) FROM t ORDER BY id LIMIT 5",
	sorted_using => "$view SELECT array_agg(id ORDER BY id USING >) FROM t",
	grouped => "$view SELECT other, count(DISTINCT id) FROM t GROUP BY ROLLUP (other) EXCEPT SELECT id, 1 FROM t",
	cycle => "$view WITH RECURSIVE r (id) AS (SELECT id FROM t WHERE n = 1 UNION ALL SELECT other FROM r JOIN t ON t.id = r.id)
		CYCLE id SET done USING way SELECT id, done FROM r",
	domain => 'CREATE DOMAIN d AS {type} CHECK (VALUE IS DISTINCT FROM {value}); CREATE TABLE t (id d PRIMARY KEY, other d, n int, refs d[],
		CHECK (other IS DISTINCT FROM id)); CREATE VIEW v AS SELECT id FROM t WHERE id > {value}',
	foreign_key => "$table, PRIMARY KEY (id), FOREIGN KEY (other) REFERENCES t ON DELETE CASCADE)",
	ranges => "$table, PRIMARY KEY (id)) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO ({middle});
		CREATE TABLE high PARTITION OF t DEFAULT; CREATE VIEW v AS SELECT id FROM t WHERE id >= {middle}",
	range_type => "CREATE TYPE span AS RANGE (subtype = {type}); $view SELECT id FROM t WHERE span({middle}, NULL) @> id",
	btree_exclusion => "$table, EXCLUDE USING btree (other WITH =))",
	hash_exclusion => "$table, EXCLUDE USING hash (other WITH =))",
	gist_exclusion => "$table, EXCLUDE USING gist (other WITH =, int4range(n, n + 13) WITH &&))",
	gist_unequal => "$table, EXCLUDE USING gist (other WITH <>, int4range(n, n + 2) WITH &&))",
	upsert => "$table, UNIQUE (other)); " . _upsert('(other) DO UPDATE SET n = excluded.n WHERE t.id < excluded.id'),
	upsert_partial => "$plain CREATE UNIQUE INDEX i ON t ((n / 4)) WHERE $unlisted; " . _upsert("((n / 4)) WHERE $unlisted DO UPDATE SET refs = NULL"),
	gin => "$plain CREATE INDEX i ON t USING gin (refs); CREATE VIEW v AS SELECT id FROM t WHERE refs && ARRAY[{value}]::{type}[]",
	map { ("${_}_index" => "$plain CREATE INDEX i ON t USING $_ (id); CREATE VIEW v AS SELECT n FROM t WHERE id = {value}") } qw(hash brin gist));

# shared.fill() inserts through this.  Its body is a string, so it is new SQL after a restore.
sub _upsert
{
	my ($on_conflict) = @_;
	return "CREATE PROCEDURE upsert(number int) SET search_path FROM CURRENT LANGUAGE plpgsql AS \$\$
		BEGIN INSERT INTO t SELECT * FROM shared.pool WHERE n = number ON CONFLICT $on_conflict; END \$\$";
}

sub _pick
{
	my @choices = @_;
	return $choices[ rand @choices ];
}

sub _fill_in
{
	my ($text) = @_;
	$text =~ s/{op}/_pick(qw(= <> < <= > >=))/ge;
	$text =~ s/{order}/_pick(qw(< <= > >=))/ge;
	$text =~ s/{value}/'{id ' . int(rand $pool_size) . '}' . _pick(q(), '::{type}')/ge;
	$text =~ s/{middle}/'{id ' . $pool_size \/ 2 . '}'/ge;
	return $text;
}

sub _place
{
	my ($place, $condition) = @_;
	$condition = _fill_in($condition);
	my $of_new = $condition =~ s/(?<![{.])\b(id|other|n|refs)\b/NEW.$1/gr;
	return $places{$place} =~ s/{condition}/$condition/gr =~ s/{condition of NEW}/$of_new/gr;
}

# Returns the SQL of each part, by its name.  Every condition is in a view and in
# one other place, and every place also gets two conditions together.
sub draw_parts
{
	my $seed = $ENV{MUID_SEED} // 1;
	note "MUID_SEED=$seed";
	srand $seed;

	my @places = sort keys %places;
	my %parts = map { $_ => _fill_in($definitions{$_}) } sort keys %definitions;
	for my $number (0 .. $#conditions)
	{
		$parts{"${_}_$number"} = _place($_, $conditions[$number]) for 'view', _pick(@places);
	}
	for my $place (@places)
	{
		$parts{"${place}_of_two"} = _place($place, join _pick(' AND ', ' OR ', ' AND NOT '), map { '(' . _pick(@conditions) . ')' } 1, 2);
	}
	return %parts;
}

# The same ids as muids and as uuids, in the same order.  A linguistic collation sorts the muids otherwise.
my %pool;

sub _make_pool
{
	my ($node) = @_;
	my @rows = split /\n/, sql($node, <<~"SQL");
		BEGIN; CREATE EXTENSION muid;
		SELECT id, muid_to_uuid(id) FROM generate_series(1, $pool_size) n, muid_at('2026-01-01', n * 37) id ORDER BY id;
		ROLLBACK;
		SQL
	$pool{muid} = [ map { s/[|].*//r } @rows ];
	$pool{uuid} = [ map { s/.*[|]//r } @rows ];
	return;
}

sub _for_type
{
	my ($type, $text) = @_;
	return $text =~ s/{type}/$type/gr =~ s/{id (\d+)}/'$pool{$type}[$1]'/gr;
}

# Gives a database that has the type, uuid or muid, what all parts share.
sub start_twin
{
	my ($node, $database, $type) = @_;
	_make_pool($node) if !%pool;
	my $ids = join ', ', map { "{id $_}" } 0 .. $pool_size - 1;
	my $script = slurp_file("$source/test/lib/twin.sql") =~ s/{ids}/$ids/r;
	return sql($node, _for_type($type, $script), $database);
}

sub add_parts
{
	my ($node, $database, $type, %parts) = @_;
	my $path = sql($node, 'SHOW search_path', $database);
	my $script = join q(), map { "CREATE SCHEMA $_; SET search_path = $_, $path; $parts{$_};\nCALL shared.fill('$_');\n" } sort keys %parts;
	return sql($node, _for_type($type, "SET client_min_messages = warning; $script"), $database);
}

# Returns { part => { aspect => text } }, with each id as its place in the pool.
sub observe
{
	my ($node, $database, $path) = @_;
	my %place = map { my $ids = $_; map { $ids->[$_] => "#$_" } 0 .. $#{$ids} } values %pool;
	my $any_id = join q(|), keys %place;
	my $setting = defined $path ? "SET search_path = $path;" : q();
	my %seen;
	for my $line (split /\n/, sql($node, "$setting SELECT * FROM shared.observe()", $database))
	{
		my ($part, $aspect, $text) = split /[|]/, $line, 3;
		$text =~ s/($any_id)/$place{$1}/g;

		# Each item is a whole row or a name, and they come in no order.  A part that tests an order shows it within its rows.
		my @items = split q( ), $text;
		$seen{$part}{$aspect} = join q( ), sort @items;
	}
	return \%seen;
}

1;
