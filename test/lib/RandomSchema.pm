# Random tables for the differential test.  All have the columns and the rows of
# "source" in differential.sql, and differ in how they are divided and indexed.
package RandomSchema;

use strict;
use warnings;

use Exporter qw(import);
use List::Util qw(shuffle);

our @EXPORT = qw(pick chance random_schema);    ## no critic (ProhibitAutomaticExportation)

# One of the choices.  A sub is called only if it is the one.
sub pick
{
	my @choices = @_;
	my $choice = $choices[ rand @choices ];
	return ref $choice eq 'CODE' ? $choice->() : $choice;
}

sub chance
{
	my ($probability) = @_;
	return rand() < $probability;
}

my @instants = map { "timestamptz '$_+00'" } '2026-01-20 00:00', '2026-03-08 07:00', '2026-06-01 00:00', '2026-09-06 04:00', '2026-11-01 05:30';

# Values at which a column's range can be divided, in order.
sub cuts
{
	my ($column) = @_;
	return @instants if $column eq 'muid_time(id)';
	return map { pick('muid_min', 'muid_min', 'muid_max') . "($_)" } @instants if $column eq 'id';
	return $column eq 'tenant' ? (0, 1, 2, 3) : (100, 200, 300, 500);
}

# Ranges that leave gaps if there is a default partition to fill them.
sub range_bounds
{
	my ($has_default, $first, $rest) = @_;
	my @ends = ('MINVALUE', (grep { chance(0.6) } cuts($first)), 'MAXVALUE');
	if ($rest)
	{
		@ends = map { "$_, " . (/VALUE/ ? $_ : pick('MINVALUE', 'MINVALUE', 'MAXVALUE', pick(cuts($rest)))) } @ends;
	}
	my @bounds = map { "FOR VALUES FROM ($ends[$_ - 1]) TO ($ends[$_])" } 1 .. $#ends;
	return grep { !$has_default || chance(/[(]M..VALUE/ ? 0.3 : 0.75) } @bounds;
}

# A PARTITION BY clause, and the bounds of its partitions.
sub partitioning
{
	my ($traits) = @_;
	my @ranges = ((['id']) x 5, ([qw(id k)]) x 2, [qw(id tenant)], [qw(tenant id)]);
	push @ranges, (['muid_time(id)']) x 2, [qw(muid_time(id) k)] if $traits->{uses_time};

	my $strategy = pick(('RANGE') x 6, 'LIST', 'HASH');
	return ('LIST (tenant)', 'FOR VALUES IN (0)', 'DEFAULT') if $strategy eq 'LIST';
	return ('HASH (id)', map { "FOR VALUES WITH (MODULUS 2, REMAINDER $_)" } 0, 1) if $strategy eq 'HASH';

	my @key = @{ pick(@ranges) };
	my $has_default = $traits->{has_nulls} || chance(0.6);
	return ('RANGE (' . join(', ', @key) . ')', range_bounds($has_default, @key), $has_default ? 'DEFAULT' : ());
}

# A table's own order of columns makes the planner translate between the levels.
sub columns
{
	my ($traits) = @_;
	my $id = "id $traits->{type}" . ($traits->{has_nulls} ? q() : ' NOT NULL');
	return '(' . join(', ', shuffle($id, 'tenant int', 'k int', 'stamp timestamptz')) . ')';
}

sub indexes
{
	my ($name, $traits) = @_;
	my @definitions = (
		('(id)') x 4, '(id DESC)', '(tenant, id)', '(id, k)', 'USING brin (id)', 'USING gist (id)', '(k)',
		"(k) WHERE id >= muid_min($instants[2])", '(tenant) WHERE k < 100');
	push @definitions, '(muid_time(id))', '(tenant, muid_time(id))', "(k) WHERE muid_time(id) >= $instants[2]" if $traits->{uses_time};
	return map { "CREATE INDEX ON $name " . pick(@definitions) } 1 .. pick(1, 1, 2, 3);
}

sub foreign_table
{
	my ($name, $traits) = @_;
	return ("CREATE TABLE ${name}_remote " . columns($traits),
		"CREATE INDEX ON ${name}_remote (id)",
		"CREATE FOREIGN TABLE $name " . columns($traits) . " SERVER loopback OPTIONS (table_name '${name}_remote', batch_size '500')");
}

sub partitioned_table
{
	my ($name, $traits, $depth) = @_;
	my ($clause, @bounds) = partitioning($traits);
	my @statements = ("CREATE TABLE $name " . columns($traits) . " PARTITION BY $clause");
	for my $number (0 .. $#bounds)
	{
		my $child = "${name}_$number";
		push @statements,
		    $depth < 2 && chance(0.15)             ? partitioned_table($child, $traits, $depth + 1)
		  : $traits->{has_foreign} && chance(0.25) ? foreign_table($child, $traits)
		  :                                          ("CREATE TABLE $child " . columns($traits), chance(0.2) ? indexes($child, $traits) : ());
		push @statements, "ALTER TABLE $name ATTACH PARTITION $child $bounds[$number]";
	}
	return @statements;
}

# The planner plans a branch with a WHERE apart, and merges any other into the query.
sub unions
{
	my ($type, @names) = @_;
	my @branches = map { "SELECT id::$type, tenant, k, stamp, muid_time(id) AS created FROM $_" } @names;
	return ("CREATE VIEW united AS $branches[0] WHERE tenant = 0 UNION ALL $branches[1]",
		"CREATE VIEW stacked AS $branches[2] UNION ALL $branches[3]");
}

# Returns the statements that create these tables and two views of the first four,
# and the names of the tables that may have foreign partitions.
#
# The planner keeps a condition on the time beside the derived one if the database
# has a use for it, so some schemas have none.
sub random_schema
{
	my @names = @_;
	my $uses_time = chance(0.4);
	my $allows_foreign = chance(0.25);

	# If PostgreSQL has an order by time of its own for one branch of a UNION ALL,
	# 16.4 fails to sort another that casts the id.  So such a schema needs no cast.
	my $common_type = $uses_time || $allows_foreign ? pick('muid', 'key') : undef;
	my (@statements, @foreign);
	for my $name (@names)
	{
		my $own_type = pick('muid', 'muid', 'key');
		my $traits = {
			type => $common_type // $own_type,
			has_nulls => chance(0.3),
			uses_time => $uses_time,
			has_foreign => $allows_foreign && chance(0.5),
		};
		push @foreign, $name if $traits->{has_foreign};
		push @statements,
		  chance(0.85) ? partitioned_table($name, $traits, 0) : "CREATE TABLE $name " . columns($traits),
		  indexes($name, $traits),
		  "INSERT INTO $name (id, tenant, k, stamp) SELECT * FROM source" . ($traits->{has_nulls} ? q() : ' WHERE id IS NOT NULL');
		push @statements, "ALTER TABLE $name ENABLE ROW LEVEL SECURITY",
		  "CREATE POLICY part ON $name USING (muid_time(id) > $instants[1] OR tenant = 1" . pick(q(), ' AND id IS NOT NULL') . ')'
		  if chance(0.15);
	}
	push @statements, unions($common_type // 'muid', @names);
	return (join(";\n", @statements, q()), @foreign);
}

1;
