#!/usr/bin/perl
# update.pl, from release 1.2.
use strict;
use warnings;

use MuidTest;

$release = '1.2';
require "$source/test/slow/update.pl";    ## no critic (RequireBarewordIncludes)
