#!/usr/bin/perl
# The SQL edition's order, with eight clients taking turns on three connections.
use strict;
use warnings;

use MuidTest;
use Order qw(check_order);
use Pooler qw(start_pooler);
use Test::More;

need_faketime();

my $node = new_icu_node('main', 'log_statement = none');
set_clock($node, '+0');
start_node($node);
add_edition($node, 'sql');

my $pooler = start_pooler($node, sql($node, 'SELECT current_user'));
check_order($node, "$pooler dbname=postgres", 'through PgBouncer');
is(sql($node, q{SELECT count(*) FROM pg_locks WHERE relation = 'muid._turn'::regclass}), 0, 'no pooled connection keeps the lock');

done_testing();
