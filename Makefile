# SPDX-License-Identifier: GPL-3.0-or-later
# Assembles elfutils 0.192 with this series and builds it.  The work is done
# in scripts/; docs/hacking.md describes the targets.

ROOT = $(CURDIR)/build/root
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
	check check-ours check-sanitizers check-asan check-tsan fuzz soak \
	lint format \
	install series dist deb rpm check-apply check-series check-abi \
	check-configs check-dist check-install check-fresh check-deb

all: objects
	@$(MAKE) -s -C build/obj install >build/install.log 2>&1 \
	  || { tail build/install.log; exit 1; }

# needs-GROUP installs that group of scripts/packages.txt.
needs-%:
	@scripts/install-packages build $*

tree: needs-build
	@scripts/assemble

objects: tree
	@scripts/build build/obj --prefix='$(ROOT)' $(CONFIGURE_FLAGS)

refresh: needs-refresh
	@scripts/refresh '$(PATCH)' $(FILES)

demo: all
	@scripts/demo

# BENCH='PART...' runs some of it; see bench/run.py.
bench: needs-bench all stock
	@python3 -B bench/run.py $(BENCH)

stock:
	@scripts/stock

clean:
	@[ ! -d build ] || find build -mindepth 1 -maxdepth 1 \
	  ! -name 'elfutils-0.192.tar.bz2' -exec rm -rf {} +

# Tests.  TESTS='WORD...' runs those with one of the words in their names.

check: needs-check all
	@scripts/check build/obj all $(TESTS)

check-ours: needs-check all
	@scripts/check build/obj ours $(TESTS)

check-sanitizers: check-asan check-tsan

check-asan: needs-check tree
	@scripts/configure build/obj-asan $(FEATURES) CFLAGS='-g -O1' \
	  CXXFLAGS=-O0 --enable-sanitize-address --enable-sanitize-undefined
	@scripts/check build/obj-asan ours $(TESTS)

check-tsan: needs-check tree
	@scripts/configure build/obj-tsan $(FEATURES) \
	  CFLAGS='-g -O1 -fsanitize=thread' CXXFLAGS='-O0 -fsanitize=thread'
	@TSAN_OPTIONS=halt_on_error=1 \
	  scripts/check build/obj-tsan ours $(or $(TESTS),threads)

# FUZZ_SECONDS of CPU time go to each target; TARGETS='NAME...' runs only those.
FUZZ_SECONDS = 600
fuzz: needs-fuzz tree
	@scripts/fuzz $(FUZZ_SECONDS) $(TARGETS)

soak: needs-check all
	@SOAK=1 scripts/check build/obj ours safety/
	@cat build/obj/tests/safety/run-churn.sh.log

lint: needs-lint all
	@scripts/lint $(FILES)

format: needs-lint
	@scripts/lint --format $(FILES)

# What is shipped.

install: tree
	@scripts/build build/obj-install --prefix='$(abspath $(PREFIX))' \
	  $(CONFIGURE_FLAGS)
	@$(MAKE) -s -C build/obj-install install DESTDIR='$(abspath $(DESTDIR))' \
	  >build/install.log 2>&1 || { tail build/install.log; exit 1; }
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

check-configs: needs-check needs-compat tree
	@scripts/check-configs $(CONFIGS)

check-dist: needs-check dist
	@scripts/check-dist

check-install: needs-series tree
	@scripts/check-install

check-fresh check-deb: check-%: needs-chroot
	@scripts/check-chroot $* $(SUITES)
