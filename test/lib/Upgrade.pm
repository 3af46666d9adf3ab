# pg_upgrade, to the server whose pg_config is $MUID_UPGRADE_TO, or else to the tested one.
package Upgrade;

use strict;
use warnings;

use Carp qw(croak);
use Exporter qw(import);
use MuidTest;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT_OK = qw(old_and_new_nodes upgrade);

# Neither is started.
sub old_and_new_nodes
{
	my @newer = $ENV{MUID_UPGRADE_TO} ? (install_path => copy_postgres($ENV{MUID_UPGRADE_TO})) : ();
	install_muid($newer[1]) if @newer;
	my @nodes = (PostgreSQL::Test::Cluster->new('old'), PostgreSQL::Test::Cluster->new('new', @newer));
	$_->init(extra => [qw(--data-checksums --encoding=UTF8 --no-locale)]) for @nodes;
	return @nodes;
}

# Stops the old node, and starts the new one.
sub upgrade
{
	my ($old, $new) = @_;
	$old->stop;
	chdir $new->basedir or croak "chdir: $!";
	$new->command_ok(
		[
			'pg_upgrade', '--no-sync', '-s', $new->host,
			'-b', $old->config_data('--bindir'), '-d', $old->data_dir, '-p', $old->port,
			'-B', $new->config_data('--bindir'), '-D', $new->data_dir, '-P', $new->port
		],
		'pg_upgrade from ' . $old->pg_version . ' to ' . $new->pg_version)
	  or diag map { slurp_file($_) =~ /(.*ERROR:.*\n)/g } glob $new->data_dir . '/pg_upgrade_output.d/*/log/*';
	return $new->start;
}

1;
