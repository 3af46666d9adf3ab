#!/usr/bin/perl
# The SQL edition's order, with eight clients taking turns on three connections.
use strict;
use warnings;

use IPC::Run;
use MuidTest;
use Order qw(check_order);
use PostgreSQL::Test::Utils;
use Test::More;

need_faketime();

my $node = new_icu_node('main', 'log_statement = none');
set_clock($node, '+0');
start_node($node);
add_edition($node, 'sql');

my $folder = PostgreSQL::Test::Utils::tempdir_short();
my $user = sql($node, 'SELECT current_user');
append_to_file("$folder/users", qq("$user" ""\n));
append_to_file("$folder/pgbouncer.ini", <<~"END");
	[databases]
	postgres = host=@{[ $node->host ]} port=@{[ $node->port ]}
	[pgbouncer]
	unix_socket_dir = $folder
	auth_type = trust
	auth_file = $folder/users
	pool_mode = transaction
	default_pool_size = 3
	END
my $libraries = join q(:), glob "$ENV{MUID_PGBOUNCER}/usr/lib/*-linux-*";
my $pooler = IPC::Run::start([ 'env', "LD_LIBRARY_PATH=$libraries", "$ENV{MUID_PGBOUNCER}/usr/sbin/pgbouncer", '-q', "$folder/pgbouncer.ini" ]);
END { local $?; $pooler->kill_kill if $pooler }
wait_until('PgBouncer listens', sub { -e "$folder/.s.PGSQL.6432" });

check_order($node, "host=$folder port=6432 dbname=postgres", 'through PgBouncer');
is(sql($node, q{SELECT count(*) FROM pg_locks WHERE relation = 'muid._turn'::regclass}), 0, 'no pooled connection keeps the lock');

done_testing();
