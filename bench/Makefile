# SPDX-License-Identifier: GPL-3.0-or-later
# The benchmark's programs.  run.py asks for those that it needs, with
# make -C build/bench -f ../../bench/Makefile.

top = ../..
OURS = $(abspath ../root)
STOCK = $(abspath ../stock/root)
UPSTREAM = $(abspath ../0.196/stock/root)
VPATH = $(top)/bench/replay $(top)/bench/workloads \
	$(top)/src/profile/source $(top)/src/profile/order

ROOT = $(OURS)
CFLAGS = -std=gnu99 -O2 -g -Wall -Wextra -Werror
CPPFLAGS = -D_GNU_SOURCE -DHAVE_CONFIG_H -MMD -I../obj -I../src/lib \
	   -I$(top)/src/profile -I$(ROOT)/include -I$(ROOT)/include/elfutils
LINK = $(CC) -o $@ $^ ../obj/lib/libeu.a -L$(ROOT)/lib \
       -Wl,-rpath,$(ROOT)/lib -ldw -lelf -lm -pthread $(LIBS)
LOADER = recording.o file.o perf-record.o scratch.o order.o

.SECONDARY:

replay-%: replay.o %.o $(LOADER)
	$(LINK)

# The loader needs our header's types, and no call that stock lacks.
replay-stock: private ROOT = $(STOCK)
replay-upstream: private ROOT = $(UPSTREAM)
upstream.o: CPPFLAGS += -idirafter $(UPSTREAM)/include
replay-libunwind: private LIBS = -lunwind-generic -lunwind
replay-framehop: libpeer.a

sharing: sharing.o tracker.o $(LOADER)
	$(LINK)

to-sysprof: to-sysprof.o $(LOADER)
	$(LINK)

calls-stock: ROOT = $(STOCK)
calls-%: calls.c
	$(LINK) $(CFLAGS) $(CPPFLAGS:-MMD=)

many: many.c
	$(CC) $(CFLAGS) -o $@ $<

inlined: inlined.cc templates.cc
	$(CXX) -std=c++17 -O2 -g -pthread -o $@ $<

steady-fp: FRAMES = -fno-omit-frame-pointer
steady steady-fp: steady.cc templates.cc
	$(CXX) -std=c++17 -O2 $(FRAMES) -pthread -o $@ $<

library.so: libraries.c
	$(CC) $(CFLAGS) -DLIBRARY -shared -fPIC -o $@ $<

libraries: libraries.c
	$(CC) $(CFLAGS) -o $@ $<

threads: threads.cc
	$(CXX) -std=c++17 -O1 -foptimize-sibling-calls -pthread -o $@ $<

# framehop and its dependencies, as bench/peers unpacks them.
RUSTC = rustc -C opt-level=3 -C codegen-units=1 -C panic=abort -L crates
crate = $(RUSTC) --crate-type rlib --out-dir crates --cap-lints allow \
	--crate-name $(subst -,_,$1) --edition $2 \
	crates/usr/share/cargo/registry/$1-[0-9]*/src/lib.rs
extern = --extern $1=crates/lib$1.rlib
feature = --cfg 'feature="$1"'

crates/libframehop.rlib:
	$(call crate,arrayvec,2018) $(call feature,std)
	$(call crate,cfg-if,2018)
	$(call crate,fallible-iterator,2018)
	$(call crate,gimli,2018) \
	  $(foreach name,read read-core std,$(call feature,$(name)))
	$(call crate,framehop,2021) $(call feature,std) \
	  $(foreach name,arrayvec cfg_if fallible_iterator gimli, \
	    $(call extern,$(name)))

libpeer.a: framehop.rs crates/libframehop.rlib
	$(RUSTC) -C lto --crate-type staticlib --crate-name peer --edition 2021 \
	  $(call extern,framehop) -o $@ $<

-include *.d
