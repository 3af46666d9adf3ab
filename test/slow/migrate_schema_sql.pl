#!/usr/bin/perl
# migrate_schema.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/t/migrate_schema.pl";    ## no critic (RequireBarewordIncludes)
