#!/usr/bin/perl
# Checks META.json, in an unpacked archive, against the PGXN Meta Spec 1.0.0.
use strict;
use warnings;

use Cwd qw(getcwd);
use JSON::PP qw(decode_json);

open my $file, '<', 'META.json' or die "META.json: $!\n";
my $meta = decode_json(do { local $/ = undef; <$file> });
close $file or die "META.json: $!\n";

for my $key (qw(name version abstract maintainer license provides meta-spec))
{
	die "META.json lacks $key\n" if !$meta->{$key};
}
for my $version ($meta->{version}, $meta->{'meta-spec'}{version}, map { $_->{version} } values %{ $meta->{provides} })
{
	die "$version is not a semantic version\n" if $version !~ /\A\d+[.]\d+[.]\d+\z/;
}
for my $path (map { @{$_}{qw(file docfile)} } values %{ $meta->{provides} })
{
	die "the archive lacks $path\n" if !-f $path;
}
die "the archive's folder is misnamed\n" if getcwd() !~ m{/\Q$meta->{name}-$meta->{version}\E\z};
