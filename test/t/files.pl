#!/usr/bin/perl
# COPY of files as people save them gives the right ids or names the cause,
# and messages are valid in any encoding.
use strict;
use warnings;

use Encode qw(decode FB_CROAK);
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_muid('main');
my ($one, $two) = qw(0000000000000Ezx A2kXZ3W14Yc8Pl20);
sql($node, q{CREATE DATABASE utf8 TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'});
sql($node, 'CREATE EXTENSION muid; CREATE TABLE ids (id muid NOT NULL)', 'utf8');

for my $case (
	[ 'CRLF', 'csv', "$one\r\n$two\r\n" ],
	[ 'CRLF', 'text', "$one\r\n$two\r\n" ],
	[ 'quotes', 'csv', qq("$one"\n"$two") ],
	[ 'a byte-order mark before a header', 'csv, HEADER', "\xEF\xBB\xBFid\n$one\n$two\n" ],
	[ 'quotes', 'text', qq($one\n"$two"\n), qr/character """ at position 1.*line 2/s ],
	[ 'a byte-order mark', 'csv', "\xEF\xBB\xBF$one\n", qr/begins with a byte-order mark.*line 1/s ],
	[ 'padding', 'csv', "$one\n$two  \n", qr/ends with whitespace.*line 2/s ],
	[ 'a no-break space', 'csv', "$two\xC2\xA0\n", qr/non-ASCII character "\xC2\xA0" at position 17/ ],
	[ 'upper case', 'csv', uc "$two\n", qr/All letters are in upper case/ ],
	[ 'lower case', 'csv', lc "$two\n", qr/All letters are in lower case/ ],
	[ 'leading zeros dropped', 'csv', "Ezx\n", qr/length is 3/ ],
	[ 'a blank line', 'text', "$one\n\n", qr/length is 0.*line 2/s ])
{
	my ($name, $format, $content, $cause) = @{$case};
	my $file = $node->basedir . '/ids';
	unlink $file;
	append_to_file($file, $content);
	like(sql_error($node, "TRUNCATE ids; COPY ids FROM '$file' (FORMAT $format)", 'utf8'),
		$cause // qr/\A\z/, "$format with $name");
	is(sql($node, 'TABLE ids', 'utf8'), $cause ? q() : "$one\n$two", 'loads all of it or nothing');
}

# The excerpt in the message would end in the middle of a character.
local $ENV{PGCLIENTENCODING} = 'UTF8';
for my $encoding (qw(SQL_ASCII LATIN1 EUC_JP))
{
	my $character = $encoding eq 'LATIN1' ? "\xC3\xA9" : "\xE6\x97\xA5";
	sql($node, "CREATE DATABASE \"$encoding\" TEMPLATE template0 ENCODING '$encoding' LOCALE 'C'");
	sql($node, 'CREATE EXTENSION muid', $encoding);
	for my $count (1, 100)
	{
		my $error = sql_error($node, "SELECT ('x' || repeat('$character', $count))::muid", $encoding);
		like(decode('UTF-8', $error, FB_CROAK), qr/22P02: invalid input syntax/, "$encoding, $count characters");
	}
}

done_testing();
