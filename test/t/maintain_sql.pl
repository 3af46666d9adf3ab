#!/usr/bin/perl
# maintain.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/t/maintain.pl";    ## no critic (RequireBarewordIncludes)
