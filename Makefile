# SPDX-License-Identifier: GPL-3.0-or-later
# Assembles a release of elfutils with this series and builds it.  The work is
# done in scripts/; docs/hacking.md describes the targets.

BASES := $(shell sed -n 's/^\([0-9][^ ]*\) .*/\1/p' scripts/bases.txt)
DEFAULT_BASE = $(firstword $(BASES))
BASE ?= $(DEFAULT_BASE)
export BASE
ifeq ($(filter $(BASE),$(BASES)),)
$(error BASE is '$(BASE)', but must be one of: $(BASES))
endif

# Where this base is built.
B = build$(addprefix /,$(filter-out $(DEFAULT_BASE),$(BASE)))
ROOT = $(CURDIR)/$(B)/root
PREFIX = /usr/local
SUITES = bookworm trixie

FEATURES = --enable-stacktrace --enable-libdebuginfod --enable-debuginfod \
	   --with-zlib --with-zstd --disable-nls \
	   $(if $(filter x86_64,$(shell uname -m)),--with-biarch)

# The run path lets an installation work wherever it is put.
CONFIGURE_FLAGS = $(FEATURES) 'LDFLAGS=-Wl,-rpath,\$$$$ORIGIN/../lib'

# Variables such as TESTS and PREFIX must not reach the base's makefiles.
MAKEOVERRIDES =

.NOTPARALLEL:
.PHONY: all tree objects refresh demo bench stock clean \
	check check-ours check-stock check-sanitizers check-asan check-tsan \
	fuzz soak lint format \
	install series dist deb rpm check-apply check-series check-abi \
	check-configs check-dist check-install check-upgrade \
	check-fresh check-deb

all: objects
	@[ -d $(B)/root ] || echo 'Installing in $(B)/root'
	@$(MAKE) -s -C $(B)/obj install >$(B)/install.log 2>&1 \
	  || { tail $(B)/install.log; exit 1; }

# needs-GROUP installs that group of scripts/packages.txt.
needs-%:
	@scripts/install-packages build $*

# The tests that use these skip without them, so a failure does not stop those.
needs-node: needs-npm
	@scripts/node-tools || echo 'Going on without the tools of build/node'

needs-python:
	@scripts/new-python || echo 'Going on without build/python'

tree: needs-build
	@scripts/assemble

objects: tree
	@scripts/build $(B)/obj --prefix='$(ROOT)' $(CONFIGURE_FLAGS)

refresh: needs-refresh
	@scripts/refresh '$(PATCH)' $(FILES)

demo: all
	@scripts/demo

# BENCH='PART...' runs some of it; see bench/run.py.
bench: needs-bench all stock
	@[ $(B) = build ] || { echo 'make bench is for $(DEFAULT_BASE) only'; exit 1; }
	@python3 -B bench/run.py $(BENCH)

stock:
	@scripts/stock

clean:
	@[ ! -d $(B) ] || find $(B) -mindepth 1 -maxdepth 1 \
	  ! -name 'elfutils-*.tar.bz2' -exec rm -rf {} +

# Tests.  TESTS='WORD...' runs those with one of the words in their names.

check: needs-check needs-node needs-python all
	@scripts/check $(B)/obj all $(TESTS)

check-ours: needs-check needs-node needs-python all
	@scripts/check $(B)/obj ours $(TESTS)

# FULL=1 asks at every address of every library of the machine.
check-stock: needs-check all stock
	@CLASSIC_STOCK='$(CURDIR)/$(B)/stock/root/lib' CLASSIC_FULL='$(FULL)' \
	  scripts/check $(B)/obj ours classic/run-same-

check-sanitizers: check-asan check-tsan

check-asan: needs-check needs-node needs-python tree
	@scripts/configure $(B)/obj-asan $(FEATURES) CFLAGS='-g -O1' \
	  CXXFLAGS=-O0 --enable-sanitize-address --enable-sanitize-undefined
	@scripts/check $(B)/obj-asan ours $(TESTS)

check-tsan: needs-check tree
	@scripts/configure $(B)/obj-tsan $(FEATURES) \
	  CFLAGS='-g -O1 -fsanitize=thread' CXXFLAGS='-O0 -fsanitize=thread'
	@TSAN_OPTIONS=halt_on_error=1 \
	  scripts/check $(B)/obj-tsan ours $(or $(TESTS),threads)

# FUZZ_SECONDS of CPU time go to each target; TARGETS='NAME...' runs only those.
FUZZ_SECONDS = 600
fuzz: needs-fuzz tree
	@scripts/fuzz $(FUZZ_SECONDS) $(TARGETS)

soak: needs-check all
	@SOAK=1 scripts/check $(B)/obj ours safety/
	@cat $(B)/obj/tests/safety/run-churn.sh.log

lint: needs-lint needs-node all
	@scripts/lint $(FILES)

format: needs-lint
	@scripts/lint --format $(FILES)

# What is shipped.

install: tree
	@scripts/build $(B)/obj-install --prefix='$(abspath $(PREFIX))' \
	  $(CONFIGURE_FLAGS)
	@$(MAKE) -s -C $(B)/obj-install install DESTDIR='$(abspath $(DESTDIR))' \
	  >$(B)/install.log 2>&1 || { tail $(B)/install.log; exit 1; }
	@echo 'Installed in $(DESTDIR)$(abspath $(PREFIX))'

series: needs-series tree
	@scripts/series

dist deb: %: needs-% series
	@scripts/$@

rpm: needs-rpm dist
	@scripts/rpm

# Checks of what is shipped.

check-apply: needs-apply series
	@scripts/check-series apply

check-series: needs-check check-apply
	@scripts/check-series build

check-abi: needs-compat all stock
	@scripts/check-abi

check-upgrade: needs-check
	@for base in $(BASES); do $(MAKE) -s BASE=$$base || exit; done
	@scripts/check-upgrade

check-configs: needs-check needs-node needs-python needs-compat tree
	@scripts/check-configs $(CONFIGS)

check-dist: needs-check dist
	@scripts/check-dist

check-install: needs-series tree
	@scripts/check-install

check-fresh check-deb: check-%: needs-chroot
	@scripts/check-chroot $* $(SUITES)
