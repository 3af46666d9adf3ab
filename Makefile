PG_CONFIG ?= pg_config

# This folder, which is not the current one in a VPATH build.
TOP := $(patsubst %/,%,$(dir $(firstword $(MAKEFILE_LIST))))
objects = $(patsubst $(TOP)/%.c,%.o,$(sort $(wildcard $(TOP)/src/$(1)/*.c)))

PG_MAJOR := $(shell $(PG_CONFIG) --version | sed 's/^[^0-9]*\([0-9]*\).*/\1/')

EXTENSION = muid
DATA = $(notdir $(wildcard $(TOP)/muid--*.sql))
MODULE_big = muid
OBJS = $(call objects,core) $(call objects,pg)
PG_CPPFLAGS = -I$(TOP)/src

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

ifdef VPATH
$(shell mkdir -p src/core src/pg src/cli)
endif

$(OBJS) $(OBJS:.o=.bc): $(wildcard $(TOP)/src/*/*.h)
