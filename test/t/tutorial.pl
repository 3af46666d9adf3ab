#!/usr/bin/perl
# The tutorial, pasted into one session of each edition.
use strict;
use warnings;

use IPC::Run;
use MuidTest;
use Test::More;

my $node = new_icu_node('main');
$node->start;
sql($node, 'CREATE ROLE owner LOGIN');

for my $name (@editions)
{
	sql($node, "CREATE DATABASE $name OWNER owner");
	add_edition($node, $name, $name) if $name eq 'sql';
	my @blocks = grep { $name eq 'extension' || $_->{language} eq 'text' || $_->{mark} ne 'extension' } doc_blocks('docs/tutorial.md');
	my @examples = grep { $blocks[$_]{language} eq 'sql' } 0 .. $#blocks;
	my $script = join "\\echo NEXT\n", map { $blocks[$_]{code} } @examples;
	my @psql = (qw(psql -Xq -P footer=off -v SHOW_CONTEXT=never -U owner), $node->connstr($name));
	IPC::Run::run(\@psql, '<', \$script, '>', \my $output, '2>&1');
	my @outputs = split /^NEXT\n/m, $output, -1;

	for my $place (@examples)
	{
		my $next = $blocks[ $place + 1 ];
		my %shown = $next && $next->{language} eq 'text' ? %{$next} : (code => q(), mark => q());
		$shown{code} = q() if $name eq 'sql' && $shown{mark} eq 'extension';
		is_as_shown(shift @outputs, \%shown, "$name: $blocks[$place]{heading}");
	}
}

done_testing();
