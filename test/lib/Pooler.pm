# PgBouncer, with three connections for each role, which clients hold for one transaction.
# In the database "in_sessions" they hold them until they leave.  The first role may use the console.
package Pooler;

use strict;
use warnings;

use Exporter qw(import);
use IPC::Run;
use MuidTest;
use PostgreSQL::Test::Utils;

our @EXPORT_OK = qw(start_pooler);

my $pooler;
END { local $?; $pooler->kill_kill if $pooler }

# Returns the beginning of a connection string.
sub start_pooler
{
	my ($node, @roles) = @_;
	my $folder = PostgreSQL::Test::Utils::tempdir_short();
	append_to_file("$folder/users", qq("$_" ""\n)) for @roles;
	append_to_file("$folder/pgbouncer.ini", <<~"END");
		[databases]
		* = host=@{[ $node->host ]} port=@{[ $node->port ]}
		in_sessions = host=@{[ $node->host ]} port=@{[ $node->port ]} pool_mode=session
		[pgbouncer]
		unix_socket_dir = $folder
		auth_type = trust
		auth_file = $folder/users
		admin_users = $roles[0]
		pool_mode = transaction
		default_pool_size = 3
		max_prepared_statements = 100
		END
	$pooler = IPC::Run::start([ $ENV{MUID_PGBOUNCER}, '-q', "$folder/pgbouncer.ini" ]);
	wait_until('PgBouncer listens', sub { -e "$folder/.s.PGSQL.6432" });
	return "host=$folder port=6432";
}

1;
