#!/usr/bin/perl
# migrate_links.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/t/migrate_links.pl";    ## no critic (RequireBarewordIncludes)
