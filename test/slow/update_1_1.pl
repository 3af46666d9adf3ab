#!/usr/bin/perl
# update.pl, from release 1.1.
use strict;
use warnings;

use MuidTest;

$release = '1.1';
require "$source/test/slow/update.pl";    ## no critic (RequireBarewordIncludes)
