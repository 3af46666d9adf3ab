# A server with both editions for client programs, which reach it as applications do.
package Frameworks;

use strict;
use warnings;

use Exporter qw(import);
use IPC::Run;
use MuidTest;
use Test::More;

## no critic (ProhibitAutomaticExportation)
our @EXPORT = qw(start_editions client_environment run_client run_pytest);
## use critic

my ($node, $password);

# Each edition is in a database of its name.  Some drivers cannot use a socket
# file; anyone can reach loopback, hence a password.
sub start_editions
{
	$node = new_icu_node('main', "listen_addresses = '127.0.0.1'", 'log_statement = none');
	unlink $node->data_dir . '/pg_hba.conf';
	$node->append_conf('pg_hba.conf', "local all all trust\nhost all owner 127.0.0.1/32 scram-sha-256");
	$node->start;
	for my $name (@editions)
	{
		sql($node, "CREATE DATABASE $name");
		add_edition($node, $name, $name);
	}
	$password = sql($node, 'SELECT gen_random_uuid()');
	sql($node, "ALTER ROLE owner CREATEDB REPLICATION PASSWORD '$password'");
	return $node;
}

# The start of a command that runs in a folder, against an edition.
sub client_environment
{
	my ($name, $folder) = @_;
	my $port = $node->port;
	return (
		'env', '-C', $folder, 'PGHOST=127.0.0.1', "PGPORT=$port", 'PGUSER=owner', "PGPASSWORD=$password",
		"PGDATABASE=$name", 'PGSSLMODE=disable', "MUID_EDITION=$name",
		"DATABASE_URL=postgresql://owner:$password\@127.0.0.1:$port/$name",
		"JDBC_URL=jdbc:postgresql://127.0.0.1:$port/$name?user=owner&password=$password");
}

# Checks that a program succeeds, and returns what it prints.
sub run_client
{
	my ($title, $name, $folder, @command) = @_;
	my $succeeded = IPC::Run::run([ client_environment($name, $folder), @command ],
		'<', \undef, '>', \my $output, '2>', \my $errors, IPC::Run::timeout(300));
	ok($succeeded, "$title, $name: runs") or diag $output, $errors;
	return $output;
}

# Runs some of the Python package's tests, and reports each.  The last arguments are for env.
sub run_pytest
{
	my ($title, $name, $tests, @environment) = @_;
	my $report = run_client($title, $name, "$source/clients/python", qw(env -u DATABASE_URL), @environment,
		"$ENV{MUID_VENV}/bin/python", qw(-B -m pytest -v -p no:cacheprovider), $tests);
	my %results = $report =~ m{^\w*tests/(.+?) ([A-Z]{5,})\b}gm;
	is($results{$_}, 'PASSED', "$title, $name: $_") for sort keys %results;
	return ok(scalar %results, "$title, $name: pytest ran tests");
}

1;
