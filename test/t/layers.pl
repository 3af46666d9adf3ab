#!/usr/bin/perl
# The C files call each other in one direction only, as docs/architecture.md says.
use strict;
use warnings;

use File::Find qw(find);
use IPC::Run;
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

# The tests run in the folder of the build.
my @objects;
find({ wanted => sub { push @objects, $_ if /[.]o\z/ }, no_chdir => 1 }, 'src');

sub part_of
{
	my ($object) = @_;
	return (split m{/}, $object)[1];
}

my (%definers, @uses);
for my $object (@objects)
{
	my ($symbols) = run_command([ qw(nm -g -P), $object ]);
	for my $line (split /\n/, $symbols)
	{
		my ($symbol, $kind) = split q( ), $line;
		$kind eq 'U' ? push @uses, [ $object, $symbol ] : push @{ $definers{$symbol} }, $object;
	}
}

my (%calls, @crossings);
for my $use (@uses)
{
	my ($caller, $symbol) = @{$use};
	my @all = @{ $definers{$symbol} // [] };
	my ($callee) = grep { part_of($_) eq part_of($caller) || part_of($_) eq 'core' } @all;
	$calls{"$caller $callee\n"} = 1 if $callee;
	push @crossings, "$caller uses $symbol" if @all && !$callee;
}

ok($calls{"src/pg/type.o src/pg/errors.o\n"}, 'the calls between files are seen');
is_deeply(\@crossings, [], 'each part calls only itself and the core');
IPC::Run::run(['tsort'], '<', \join(q(), sort keys %calls), '>', \my $order, '2>', \my $circles);
is($circles, q(), 'no files call each other in a circle');

done_testing();
