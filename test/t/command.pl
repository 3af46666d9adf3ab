#!/usr/bin/perl
# The muid command.
use strict;
use warnings;

use Encode qw(encode);
use IPC::Run;
use JSON::PP qw(decode_json);
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

sub muid
{
	my ($input, @arguments) = @_;
	my $run = IPC::Run::start([ 'muid', @arguments ], '<', \$input, '>', \my $out, '2>', \my $err);
	$run->finish;
	return { status => $run->full_result || 0, out => $out, err => $err };
}

sub vectors
{
	my ($name) = @_;
	my (undef, @lines) = split /\n/, slurp_file("$source/test/vectors/$name.tsv");
	return map { [ split /\t/ ] } @lines;
}

sub column
{
	my ($n, $result) = @_;
	return [ map { (split /\t/)[$n] } split /\n/, $result->{out} ];
}

my ($one, $two) = qw(0000000000000Ezx zzzzzzzzzzzzzqcH);
my $both = <<~"EOF";
	$one\t1970-01-01T00:00:00.000000000Z\t0\t0\t57657
	$two\t2321-09-25T13:06:13.925556393Z\t11099595973925556393\t56832\t29469
	EOF
is_deeply(muid(q(), '-d', $one, $two), { status => 0, out => $both, err => q() }, 'decodes arguments');
is_deeply(
	decode_json(muid(q(), '-d', '--json', $two)->{out}),
	{
		id => $two,
		time => '2321-09-25T13:06:13.925556393Z',
		unix_ns => '11099595973925556393',
		discriminator => 56_832,
		checksum => 29_469
	},
	'decodes to JSON');

for my $zone (qw(right/UTC right/Europe/Berlin Asia/Kathmandu))
{
	local $ENV{TZ} = $zone;
	is(muid(q(), '-d', $one, $two)->{out}, $both, "times are the same under TZ=$zone");
}

my @valid = vectors('valid');
my $decoded = muid(join("\n", map { $_->[0] } @valid), '-d', q(-));
is_deeply(column(2, $decoded), [ map { $_->[2] } @valid ], "the vectors' nanoseconds");
is_deeply(column(3, $decoded), [ map { $_->[3] } @valid ], "the vectors' discriminators");
for my $vector (grep { $_->[0] eq 'text' } vectors('invalid'))
{
	my $result = muid(q(), '-d', $vector->[1]);
	like("$result->{status} $result->{out}$result->{err}",
		qr/\A256 muid: argument 1: invalid id "[ -~]*": [ -~]*\Q$vector->[2]\E[ -~]*\n\z/,
		"refuses an id for its $vector->[2]");
}

# Lists as people save them.
my %files = (
	'CRLF' => "$one\r\n$two\r\n",
	'CR' => "$one\r$two\r",
	'no last line end' => "$one\n$two",
	'blank lines' => "\n \n$one\n\r\n\t\n$two\n\n",
	'padding' => " \t$one \t\n" . (q( ) x 9999) . $two . (q( ) x 9999),
	'a byte-order mark' => "\xEF\xBB\xBF$one\n\xEF\xBB\xBF $two\n",
	'UTF-16LE' => encode('UTF-16LE', "\x{FEFF}$one\r\n$two\r\n"),
	'UTF-16BE' => encode('UTF-16BE', "\x{FEFF}$one\n$two"));
is_deeply(muid($files{$_}, '-d', q(-)), { status => 0, out => $both, err => q() }, "reads a list with $_")
  for sort keys %files;

is_deeply(
	muid("$one\r\n\r\n\"$one\"\r\nA2kX3ZW14Yc8Pl20\n$one\0\n$one" . (q( ) x 99) . "x\n$two\n", '-d', q(-)),
	{ status => 256, out => $both, err => <<~"EOF" }, 'bad lines are reported, and the rest decoded');
		muid: line 3: invalid id ""$one"": The character """ at position 1 is not one of 0-9, A-Z and a-z.
		muid: line 4: invalid id "A2kX3ZW14Yc8Pl20": The checksum does not match.  Perhaps you meant "A2kXZ3W14Yc8Pl20".
		muid: line 5: invalid id "$one\\x00": The character "\\x00" at position 17 is not one of 0-9, A-Z and a-z.
		muid: line 6: invalid id "$one@{[ q( ) x 48 ]}...": The length is over 64 bytes, but a muid has 16 characters.
		EOF

my $started = time;
my $made = muid(q(), '-n', 50_000)->{out};
my @ids = split /\n/, $made;
my %seen = map { $_ => 1 } @ids;
is(scalar @ids, 50_000, 'generates as many ids as asked');
ok("@ids" eq join(q( ), sort keys %seen), 'that increase');
my $seconds = column(2, muid($made, '-d', q(-)))->[-1] / 1e9;
ok($seconds >= $started && $seconds < time + 1, 'and carry the present time');
like(muid(q())->{out}, qr/\A\w{16}\n\z/, 'generates one by default');
is(muid(q(), '-n', 0)->{out}, q(), 'or none');
is_deeply([ map { decode_json($_)->{discriminator} } split /\n/, muid(q(), qw(--json -n 2 --node 010))->{out} ],
	[ 10, 10 ], 'generates for a node');
my %draws = map { decode_json(muid(q(), '--json')->{out})->{discriminator} => 1 } 1 .. 4;
cmp_ok(scalar keys %draws, '>', 1, 'draws differ between runs');

for my $arguments ('-n -1', '-n 1e3', '-n', '--node 65536', '--nonsense', '-d', "-d -n 1 $one", $one)
{
	command_checks_all([ 'muid', split q( ), $arguments ], 2, [qr/\A\z/], [qr/muid --help/], "muid $arguments");
}
for my $arguments ('--n 2', '--n=2', '--n')
{
	command_checks_all([ 'muid', split q( ), $arguments ], 2, [qr/\A\z/], [qr/ -n .* --node /], "muid $arguments");
}
is(decode_json(muid(q(), qw(--j --no 2))->{out})->{discriminator}, 2, 'other abbreviations work');

SKIP:
{
	skip 'no /dev/full or limit on memory', 1 if $^O ne 'linux';
	command_checks_all(
		[ 'bash', '-c', "ulimit -v 30000; { head -c 100M /dev/zero; echo; echo $one; } | muid -d -" ],
		1, [qr/\A$one\t/], [qr/line 1: .* length is over/], 'a line may be larger than memory');
	for my $arguments (q(), '-n 99999999999', "-d $one", '--help')
	{
		command_checks_all([ 'sh', '-c', "muid $arguments >/dev/full" ], 1, [],
			[qr/could not write to standard output/], "muid $arguments to a full disk");
	}
}
command_checks_all([ 'sh', '-c', 'muid -d - </' ], 1, [], [qr/could not read standard input/], 'a failed read');

my ($version) = slurp_file("$source/muid.control") =~ /default_version = '(.*)'/;
is(muid(q(), '--version')->{out}, "muid $version\n", 'shows its version');
like(muid(q(), '--help')->{out}, qr/Usage:.*--node/s, 'shows its help');

done_testing();
