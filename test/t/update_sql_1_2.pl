#!/usr/bin/perl
# update_sql.pl, from release 1.2.
use strict;
use warnings;

use MuidTest;

local $ENV{MUID_RELEASE} = '1.2';
require "$source/test/t/update_sql.pl";    ## no critic (RequireBarewordIncludes)
