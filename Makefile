PG_CONFIG ?= pg_config

# This folder, which is not the current one in a VPATH build.
TOP := $(patsubst %/,%,$(dir $(firstword $(MAKEFILE_LIST))))
ifneq ($(realpath $(TOP)),$(realpath .))
VPATH = $(TOP)
$(shell cd $(TOP) && find src test/core -type d | (cd '$(CURDIR)' && xargs mkdir -p))
endif
objects = $(patsubst $(TOP)/%.c,%.o,$(sort $(wildcard $(TOP)/src/$(1)/*.c)))

MUID_VERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(TOP)/muid.control)
PG_MAJOR := $(shell $(PG_CONFIG) --version | sed 's/^[^0-9]*\([0-9]*\).*/\1/')

EXTENSION = muid
DATA = $(notdir $(wildcard $(TOP)/muid--*.sql))
MODULE_big = muid
OBJS = $(call objects,core) $(call objects,pg) $(call objects,pg/*)
PG_CPPFLAGS = -I$(TOP)/src

# PGXS links PROGRAM from the library's OBJS, so the commands have their own rules.
SCRIPTS_built = muid muid-migrate
CLI_OBJS = $(call objects,cli)
MIGRATE_OBJS = $(call objects,migrate)
# In the order of loading: a file's views may use those of the files before it.
MIGRATE_SQL = $(patsubst %,$(TOP)/src/migrate/sql/%.sql, \
	$(addprefix base/,session text model) \
	job/job job/options inspect/discover job/links job/user_sql \
	$(addprefix inspect/,rewrite trial uses questions) \
	$(addprefix sync/,ids values pairs agreement) \
	$(addprefix objects/,table column old_key constraint index spare_index view old_view) \
	$(addprefix objects/,policy trigger statistics publication function) \
	$(addprefix inspect/,link_types link_names link_samples link_questions link_rows link_cures times review) \
	commands/signals commands/subscriber \
	$(addprefix sync/,lookups triggers both_keys followers backfill check) inspect/rows \
	$(addprefix commands/,prepare switch reversible finish tasks) \
	$(addprefix commands/,replicas locks draft run report) job/earlier_releases)
EXTRA_CLEAN = $(CLI_OBJS) $(MIGRATE_OBJS) migrate_script.c test/core/test

# Every file in sql/ is a test.  One named NAME_pgN needs PostgreSQL N or later.
# All need "setup", so it runs first even with REGRESS=NAME.
TOO_NEW_15 = %_pg16 %_pg17 %_pg18
TOO_NEW_16 = %_pg17 %_pg18
TOO_NEW_17 = %_pg18
REGRESS = $(filter-out $(TOO_NEW_$(PG_MAJOR)),$(basename $(notdir $(sort $(wildcard $(TOP)/sql/*.sql)))))
override REGRESS := setup $(filter-out setup,$(REGRESS))
REGRESS_OPTS = --inputdir=$(TOP) --encoding=UTF8 --no-locale

PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's build files were not found: install its server development package, or set PG_CONFIG)
endif
include $(PGXS)

$(OBJS) $(OBJS:.o=.bc) $(CLI_OBJS) $(MIGRATE_OBJS): $(wildcard $(TOP)/src/*/*.h $(TOP)/src/*/*/*.h)

$(CLI_OBJS) $(MIGRATE_OBJS): override CPPFLAGS += -DMUID_VERSION='"$(MUID_VERSION)"'
$(CLI_OBJS) $(MIGRATE_OBJS): $(TOP)/muid.control

muid: $(CLI_OBJS) $(call objects,core)
	$(CC) $(CFLAGS) $^ $(LDFLAGS) $(LDFLAGS_EX) -o $@

$(MIGRATE_OBJS): override CPPFLAGS += -I$(includedir)

# Question marks are escaped because two of them can begin a trigraph.
migrate_script.c: $(MIGRATE_SQL)
	{ echo 'extern const char migrate_script[]; const char migrate_script[] ='; \
	  sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $^; echo ';'; } >$@

# Debian keeps PostgreSQL's common libraries in pkglibdir, and others in libdir.
COMMON_LIBS = -L$(pkglibdir) -L$(libdir) -lpgcommon -lpgport

muid-migrate: $(MIGRATE_OBJS) migrate_script.c
	$(CC) $(CFLAGS) $^ $(COMMON_LIBS) $(libpq) $(LDFLAGS) $(LDFLAGS_EX) -lm -o $@

# Each update script calls the library by a name of its own, which a backend
# that has loaded an older release then loads beside it; see module.c.  The two
# must not call into each other.
LIBRARY_NAMES = muid-1.1$(DLSUFFIX) muid-1.2$(DLSUFFIX) muid-1.3$(DLSUFFIX)
ifneq ($(PORTNAME),darwin)
SHLIB_LINK += -Wl,-Bsymbolic
endif

.PHONY: install-names uninstall-names
install: install-names
install-names: install-lib
	for name in $(LIBRARY_NAMES); do ln -sf $(shlib) '$(DESTDIR)$(pkglibdir)'/$$name || exit; done
uninstall: uninstall-names
uninstall-names:
	rm -f $(addprefix '$(DESTDIR)$(pkglibdir)'/,$(LIBRARY_NAMES))

# The SQL edition, which is committed too, so that its users need no make.  It
# is rewritten only if it differs, since the source may be read-only.
PORTABLE = awk '/^-- include / { part = "$(TOP)/portable/src/" $$3; while ((getline <part) > 0) print; next } { print }' \
	$(TOP)/portable/src/install.sql
.PHONY: portable check-portable
all: portable
portable:
	@$(PORTABLE) | cmp -s - $(TOP)/portable/muid.sql || $(PORTABLE) >$(TOP)/portable/muid.sql
check-portable:
	$(PORTABLE) | diff -u $(TOP)/portable/muid.sql -

# As DATA, it would look like one of the extension's scripts.
.PHONY: install-portable uninstall-portable
install: install-portable
install-portable: portable
	$(MKDIR_P) '$(DESTDIR)$(datadir)/muid'
	$(INSTALL_DATA) $(TOP)/portable/*.sql '$(DESTDIR)$(datadir)/muid/'
uninstall: uninstall-portable
uninstall-portable:
	rm -rf '$(DESTDIR)$(datadir)/muid'

test/core/test: $(wildcard $(TOP)/test/core/*.[ch]) $(call objects,core)
	$(CC) $(CFLAGS) $(CPPFLAGS) $(filter-out %.h,$^) $(LDFLAGS) -o $@

# PGXS's own recipe succeeds without running anything unless the server was
# configured for TAP tests.  Such a server lacks the Perl modules too, but those
# of any other will do.
PG_TAP ?= $(firstword $(wildcard $(top_srcdir)/src/test/perl /usr/lib/postgresql/*/lib/pgxs/src/test/perl))
PROVE_TESTS = test/core/test $(TOP)/test/t/*.pl

# These run again on the SQL edition, through a link whose name tells MuidTest.pm so.
MUID_BOTH_EDITIONS ?= maintain partition% $(addprefix migrate_,both_keys keys links live pooled schema switch)
SQL_EDITION_TESTS = $(filter $(addsuffix .pl,$(MUID_BOTH_EDITIONS)),$(notdir $(wildcard $(PROVE_TESTS))))

.PHONY: prove_installcheck
prove_installcheck: test/core/test
	@test -f '$(PG_TAP)/PostgreSQL/Test/Cluster.pm' || { \
		echo 'This PostgreSQL has no Perl test modules: set PG_TAP to src/test/perl of a PostgreSQL source tree.'; exit 1; }
	rm -rf tmp_check && mkdir -p tmp_check/log
	$(foreach test,$(SQL_EDITION_TESTS),ln -s $(abspath $(wildcard $(TOP)/test/*/$(test))) tmp_check/$(test:.pl=_sql.pl);)
	TESTDIR='$(CURDIR)' TESTDATADIR='$(CURDIR)/tmp_check' TESTLOGDIR='$(CURDIR)/tmp_check/log' \
	PATH="$(bindir):$$PATH" PG_REGRESS='$(top_builddir)/src/test/regress/pg_regress' \
	prove --directives --failures -I '$(PG_TAP)' -I '$(TOP)/test/lib' $(PROVE_FLAGS) $(PROVE_TESTS) \
		$(SQL_EDITION_TESTS:%.pl=tmp_check/%_sql.pl)

# The PGXN archive, of what is committed.
.PHONY: dist
dist:
	$(TOP)/scripts/stamp-version --check
	git -C $(TOP) archive --prefix=muid-$(MUID_VERSION).0/ \
		-o '$(CURDIR)/muid-$(MUID_VERSION).0.zip' HEAD

FUZZ_SECONDS = 300
.PHONY: fuzz
fuzz:
	$(TOP)/scripts/fuzz $(FUZZ_SECONDS)
