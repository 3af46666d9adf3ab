#!/usr/bin/perl
# Prisma's migration commands on the manual's recipe.  recipes.pl tests its client.
use strict;
use warnings;

use File::Copy qw(copy);
use File::Path qw(make_path);
use Frameworks;
use JSON::PP qw(decode_json);
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $recipe = "$ENV{MUID_FRAMEWORKS}/js";
my $node = start_editions();
my $types = q{SELECT string_agg(format('%s.%s', typnamespace::regnamespace, typname), ' ' ORDER BY attname)
              FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid WHERE attrelid = 'items'::regclass AND attnum > 0};

my $packages = decode_json(slurp_file("$recipe/package-lock.json"))->{packages};
is($packages->{'node_modules/@prisma/schema-engine-wasm'}{version},
	$packages->{'node_modules/@prisma/engines-version'}{version},
	'the engine is built from the commit that these commands would download');

# A project with the recipe's files, and an empty database.
sub new_project
{
	my ($database, $migration) = @_;
	my $project = "$ENV{MUID_FRAMEWORKS}/$database";
	make_path("$project/prisma/migrations/0_items");
	copy("$recipe/$_", "$project/$_") or BAIL_OUT("could not copy $_: $!") for qw(prisma.config.ts prisma/schema.prisma);
	append_to_file("$project/prisma/migrations/0_items/migration.sql", $migration);
	sql($node, "CREATE DATABASE $database OWNER owner");
	return $project;
}

for my $name (@editions)
{
	my $database = "prisma_$name";
	my $migration = doc_sql('docs/typescript.md', 'Prisma');
	my $schema = $name eq 'extension' ? 'public' : 'muid';
	$migration =~ s/\A.*/slurp_file("$source\/portable\/muid.sql") . 'SET search_path = public, muid;'/e if $name ne 'extension';
	my $project = new_project($database, $migration);
	my $prisma = sub {
		return run_client("prisma @_", $database, $project, "PRISMA_SCHEMA_ENGINE_BINARY=$recipe/prisma/engine/main.ts", 'prisma', @_);
	};
	my $muid_columns = "$schema.muid $schema.muid $schema._muid";

	$prisma->(qw(migrate deploy));
	is(sql($node, $types, $database), $muid_columns, "$name: migrate deploy makes the table");
	my $id = sql($node, 'INSERT INTO items DEFAULT VALUES RETURNING id', $database);

	append_to_file("$project/prisma/schema.prisma", "model Note {\n  id Int \@id\n}\n");
	$prisma->(qw(migrate dev --name notes));
	my $generated = join q(), map { slurp_file($_) } glob "$project/prisma/migrations/*_notes/migration.sql";
	like($generated, qr/CREATE TABLE "Note"/, "$name: migrate dev manages the other tables");
	unlike($generated, qr/items/, "$name: and leaves ours out");

	like($prisma->(qw(db push --accept-data-loss)), qr/already in sync/, "$name: db push finds nothing to do");
	is(sql($node, "$types; SELECT id FROM items", $database), "$muid_columns\n$id", "$name: the columns and the row are as they were");

	my $pulled = $prisma->(qw(db pull --print));
	ok($pulled =~ s/Unsupported\("_?muid"\)/String/g, "$name: db pull does not know the type");
	append_to_file("$project/pulled.prisma", $pulled);
	$prisma->(qw(validate --schema pulled.prisma));

	$prisma->(qw(migrate reset --force));
	is(sql($node, "$types; SELECT count(*) FROM items", $database), "$muid_columns\n0", "$name: migrate reset makes the table again");

	# The reason for the recipe's configuration.
	append_to_file("$project/plain.config.ts", 'export default { datasource: { url: process.env.DATABASE_URL } };');
	$prisma->(qw(db push --accept-data-loss --config plain.config.ts));
	like(sql($node, $types, $database), qr/pg_catalog\._text/, "$name: a table that is not external loses the type");
}

done_testing();
