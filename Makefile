PG_CONFIG ?= pg_config

# This folder, which is not the current one in a VPATH build.
TOP := $(patsubst %/,%,$(dir $(firstword $(MAKEFILE_LIST))))
ifneq ($(realpath $(TOP)),$(realpath .))
VPATH = $(TOP)
$(shell mkdir -p src/core src/pg src/cli)
endif
objects = $(patsubst $(TOP)/%.c,%.o,$(sort $(wildcard $(TOP)/src/$(1)/*.c)))

MUID_VERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(TOP)/muid.control)
PG_MAJOR := $(shell $(PG_CONFIG) --version | sed 's/^[^0-9]*\([0-9]*\).*/\1/')

EXTENSION = muid
DATA = $(notdir $(wildcard $(TOP)/muid--*.sql))
MODULE_big = muid
OBJS = $(call objects,core) $(call objects,pg)
PG_CPPFLAGS = -I$(TOP)/src

# PGXS links PROGRAM from the library's OBJS, so the command has its own rule.
SCRIPTS_built = muid
CLI_OBJS = $(call objects,cli)
EXTRA_CLEAN = $(CLI_OBJS)

# Every file in sql/ is a test.  One named NAME_pgN needs PostgreSQL N or later.
TOO_NEW_15 = %_pg16 %_pg17 %_pg18
TOO_NEW_16 = %_pg17 %_pg18
TOO_NEW_17 = %_pg18
TESTS = $(basename $(notdir $(sort $(wildcard $(TOP)/sql/*.sql))))
REGRESS = setup $(filter-out setup $(TOO_NEW_$(PG_MAJOR)),$(TESTS))
REGRESS_OPTS = --inputdir=$(TOP) --encoding=UTF8 --no-locale

PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's build files were not found: install its server development package, or set PG_CONFIG)
endif
include $(PGXS)

$(OBJS) $(OBJS:.o=.bc) $(CLI_OBJS): $(wildcard $(TOP)/src/*/*.h)

$(CLI_OBJS): override CPPFLAGS += -DMUID_VERSION='"$(MUID_VERSION)"'
$(CLI_OBJS): $(TOP)/muid.control

muid: $(CLI_OBJS) $(call objects,core)
	$(CC) $(CFLAGS) $^ $(LDFLAGS) $(LDFLAGS_EX) -o $@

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
