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
my ($database, $project);

my $packages = decode_json(slurp_file("$recipe/package-lock.json"))->{packages};
is($packages->{'node_modules/@prisma/schema-engine-wasm'}{version},
	$packages->{'node_modules/@prisma/engines-version'}{version},
	'the engine is built from the commit that these commands would download');

# Prisma keeps this relation in a table that the schema does not name.
my $many_to_many = <<~'PRISMA';
	model Post {
	  id   String @id @default(dbgenerated("gen_muid()"))
	  tags Tag[]
	}
	model Tag {
	  id    String @id @default(dbgenerated("gen_muid()"))
	  posts Post[]
	}
	PRISMA
my $all_columns = '"Post".id "Tag".id "_PostToTag".A "_PostToTag".B items.id items.parent_id items.refs';

# Prisma can begin a migration with such a comment, whose "table" must not hide the statement's.
my $warning = "/* Added the required column `refs` to the `items` table without a default value. */\n";

sub start_project
{
	my ($name, $first_migration) = @_;
	$database = "prisma_$name";
	$project = "$ENV{MUID_FRAMEWORKS}/$database";
	make_path("$project/prisma/migrations/0_muid");
	copy("$recipe/$_", "$project/$_") or BAIL_OUT("could not copy $_: $!") for qw(prisma.config.ts prisma/schema.prisma);
	append_to_file("$project/prisma/schema.prisma", $many_to_many);
	append_to_file("$project/prisma/migrations/0_muid/migration.sql", $first_migration);
	return sql($node, "CREATE DATABASE $database OWNER owner; ALTER DATABASE $database SET search_path = public, muid");
}

sub prisma
{
	my @arguments = @_;
	my $engine = "PRISMA_SCHEMA_ENGINE_BINARY=$recipe/prisma/engine/main.ts";
	return run_client("prisma @arguments", $database, $project, $engine, 'prisma', @arguments);
}

sub migration_file
{
	my ($name) = @_;
	return (glob "$project/prisma/migrations/*_$name/migration.sql")[0];
}

sub muid_columns
{
	return sql($node, <<~'SQL', $database);
		SELECT string_agg(format('%s.%s', attrelid::regclass, attname), ' ' ORDER BY relname, attname)
		FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid JOIN pg_type ON pg_type.oid = atttypid
		WHERE relkind = 'r' AND typname IN ('muid', '_muid')
		SQL
}

for my $name (@editions)
{
	my $is_extension = $name eq 'extension';
	start_project($name, $is_extension ? scalar doc_sql('docs/typescript.md', 'Prisma') : slurp_file("$source/portable/muid.sql"));
	prisma(qw(migrate deploy));

	prisma(qw(migrate dev --create-only --name tables));
	my $file = migration_file('tables');
	my $edited = $warning . slurp_file($file) =~ s/\bTEXT\b/muid/gr;
	unlink $file;
	append_to_file($file, $is_extension ? $edited : "SET search_path = public, muid;\n$edited");
	prisma(qw(migrate deploy));
	is(muid_columns(), $all_columns, "$name: the edited migration makes the tables");
	my $id = sql($node, 'INSERT INTO items DEFAULT VALUES RETURNING id', $database);

	append_to_file("$project/prisma/schema.prisma", "model Note {\n  id Int \@id\n}\n");
	prisma(qw(migrate dev --name notes));
	is_deeply([ slurp_file(migration_file('notes')) =~ /TABLE "(\w+)"/g ], ['Note'], "$name: migrate dev manages only the other table");

	like(prisma(qw(db push --accept-data-loss)), qr/already in sync/, "$name: db push finds nothing to do");
	is(muid_columns(), $all_columns, "$name: the columns keep their type");
	is(sql($node, 'SELECT id FROM items', $database), $id, "$name: the row is still there");

	append_to_file("$project/pulled.prisma", prisma(qw(db pull --print)) =~ s/Unsupported\("_?muid"\)/String/gr);
	like(prisma(qw(validate --schema pulled.prisma)), qr/is valid/, "$name: a pulled schema works with String");

	prisma(qw(migrate reset --force));
	is(muid_columns(), $all_columns, "$name: migrate reset makes the tables again");

	append_to_file("$project/plain.config.ts", 'export default { datasource: { url: process.env.DATABASE_URL } };');
	prisma(qw(db push --accept-data-loss --config plain.config.ts));
	isnt(muid_columns(), $all_columns, "$name: without the recipe's configuration, columns lose their type");
}

done_testing();
