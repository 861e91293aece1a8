#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# C++, Rust, Go and JavaScript, each through its own runtime.

. "$srcdir/stacks/subr.sh"
need_perf
need_demangler
need g++ rustc go node

cat >cxx.cc <<'END'
#include "burn.h"
#include <thread>
struct Guard { FUNCTION ~Guard () { BURN SPIN (); } };
FUNCTION void thrower () { throw 1; }
FUNCTION void guarded () { Guard guard; thrower (); }
FUNCTION void catcher () { try { guarded (); } catch (int) {} }
int main () { std::thread (catcher).join (); }
END
g++ -O2 -fno-reorder-blocks-and-partition -I"$sources" -pthread -o cxx cxx.cc

cat >rust.rs <<'END'
#[inline(never)]
fn leaf(n: u64) -> u64 {
    (0..n).fold(0, |sum, i| sum ^ unsafe { std::ptr::read_volatile(&i) })
}
#[inline(never)]
fn middle(n: u64) -> u64 { leaf(n) + 1 }
fn main() { println!("{}", middle(std::env::args().count() as u64 * 100_000_000)); }
END
HOME=$real_home MAKEFLAGS='' rustc -O -o rust rust.rs

cat >go.go <<'END'
package main

//go:noinline
func leaf(n int) (sum int) {
	for i := 0; i < n; i++ {
		sum ^= i * sum + 1
	}
	return
}

//go:noinline
func middle(done chan int) { done <- leaf(50000000) }

func main() {
	done := make(chan int)
	go middle(done)
	println(<-done)
}
END
export GOCACHE="$PWD/cache" GOFLAGS=-mod=mod GOPROXY=off CGO_ENABLED=0
go build -o go go.go
go build -ldflags=-w -o go-no-dwarf go.go
go build -ldflags=-s -o go-stripped go.go

# Its stacks are reused, and the collector runs on the threads' own.
cat >garbage.go <<'END'
package main

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func main() {
	trees := make(chan *tree)
	for i := 0; i < 1000; i++ {
		go func() { trees <- grow(12) }()
		if i%100 == 99 {
			for j := 0; j < 100; j++ {
				<-trees
			}
		}
	}
}
END
go build -o garbage garbage.go

cat >hot.js <<'END'
function hot(n) { let s = 0; while (n--) s = (s * 31 + n) | 0; return s; }
function caller() { return hot(1e6); }
for (let i = 0; i < 300; i++) caller();
END

record -- sh -ec './cxx; ./rust; ./go; ./go-no-dwarf; ./go-stripped; ./garbage; node hot.js'
unwind

expect cxx 'Guard::~Guard[^;]*' '([^;]*clone|\[libc)[^;]*;([^;]+;){1,3}catcher[^;]*;guarded[^;]*;[^;]+'
expect rust 'rust::leaf' "$root;([^;]+;)+rust::main;rust::middle;rust::leaf"
for name in go go-no-dwarf go-stripped; do
  expect $name main.leaf 'runtime.goexit[^;]*;(main.main.[^;]+;)?main.middle;main.leaf'
done
expect garbage 'main.grow;runtime.newobject;runtime.malloc[^;]*' \
  'runtime.goexit[^;]*;main.main.func1(;main.grow)+;runtime.newobject;[^;]+'
never '^garbage;.+;runtime\.(goexit|mstart)(\.abi0)?;'
# The word above a switch of stacks is stale.
expect garbage 'runtime.(systemstack|morestack)(\.abi0)?;runtime.(gc[A-Z]|newstack|\(\*mheap).*' \
  '\[no unwind info\];runtime.(systemstack|morestack).*'

# Generated code is crossed by frame pointers, out to the runtime and beyond.
grep -aF '[anon] ' folded >generated
[ "$(count '' <generated)" -ge 10 ] || fail "few samples in generated code"
[ "$(count ";_start;.*;\[anon\]" <generated)" -ge $(($(count '' <generated) * 9 / 10)) ] ||
  { cat generated && fail "stacks stop in generated code"; }

# The kernel's own chains reach the base of a goroutine.
record --call-graph fp -- ./go
unwind
expect go main.leaf 'runtime.goexit[^;]*;([^;]+;)*main.leaf'
