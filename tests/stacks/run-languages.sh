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

# At the end of a throw, libgcc's frame has the handler's registers.
cat >throws.cc <<'END'
#include "burn.h"
struct Guard { FUNCTION ~Guard () { KEEP (); } };
FUNCTION void thrower () { Guard guard; throw 1; }
FUNCTION void guarded () { Guard guard; PAD (100); thrower (); }
FUNCTION void catcher () { try { guarded (); } catch (int) {} }
int main () { for (int i = 0; i < 150000; i++) catcher (); }
END
for bits in 64 32; do
  g++ -m$bits -O2 -fno-reorder-blocks-and-partition -I"$sources" -o throws$bits throws.cc
done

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

# The runtime makes up a call at the first instruction of load.
cat >faults.go <<'END'
package main

//go:noinline
func load(p *int) int { return *p }

//go:noinline
func try() {
	defer func() { recover(); leaf(20000) }()
	load(nil)
}

func main() {
	for i := 0; i < 3000; i++ {
		try()
	}
}
END
sed -n '/^..go:noinline/,/^}/p' go.go | sed '/^}/q' >>faults.go
go build -o faults faults.go

cat >hot.js <<'END'
function hot(n) { let s = 0; while (n--) s = (s * 31 + n) | 0; return s; }
function caller() { return hot(1e6); }
for (let i = 0; i < 300; i++) caller();
END

record -- sh -ec './cxx; ./throws64; ./throws32; ./rust; node hot.js
  ./go; ./go-no-dwarf; ./go-stripped; ./garbage; ./faults'
unwind

expect cxx 'Guard::~Guard[^;]*' '([^;]*clone|\[libc)[^;]*;([^;]+;){1,3}catcher[^;]*;guarded[^;]*;[^;]+'
for bits in 64 32; do
  right="^throws$bits;($root;catcher;guarded(;thrower(;__cxa_throw)?)?|\[no unwind info\])"
  all=$(count "^throws$bits;.*;_Unwind_(Resume|RaiseException)(;.*)?" <folded)
  good=$(count "$right;_Unwind_(Resume|RaiseException)(;.*)?" <folded)
  whole=$(count "^throws$bits;$root;.*;_Unwind_(Resume|RaiseException)(;.*)?" <folded)
  [ "$all" -ge 200 ] && [ "$good" -eq "$all" ] && [ "$whole" -ge $((all * 8 / 10)) ] ||
    { grep -aE "^throws$bits;.*;_Unwind_R" folded | grep -avE "$right;_Unwind" | cut -c 1-200 &&
      fail "of $all stacks in a throw, $good are right and $whole whole"; }
done
expect rust 'rust::leaf' "$root;([^;]+;)+rust::main;rust::middle;rust::leaf"
for name in go go-no-dwarf go-stripped; do
  expect $name main.leaf 'runtime.goexit[^;]*;(main.main.[^;]+;)?main.middle;main.leaf'
done
expect garbage 'main.grow;runtime.newobject;runtime.malloc[^;]*' \
  'runtime.goexit[^;]*;main.main.func1(;main.grow)+;runtime.newobject;[^;]+'
never '^garbage;.+;runtime\.(goexit|mstart)(\.abi0)?;'
expect faults main.leaf \
  'runtime.goexit[^;]*;runtime.main;main.main;main.try;main.load;runtime.sigpanic;.*'
# The word above a switch of stacks is stale.
expect garbage 'runtime.(systemstack|morestack)(\.abi0)?;runtime.(gc[A-Z]|newstack|\(\*mheap).*' \
  '\[no unwind info\];runtime.(systemstack|morestack).*'
# The scheduler's stack starts afresh.
never '^garbage;.+;runtime\.mcall;runtime'

# Generated code is crossed by frame pointers, out to the runtime and beyond.
grep -aF '[anon] ' folded >generated
[ "$(count '' <generated)" -ge 10 ] || fail "few samples in generated code"
[ "$(count ";_start;.*;\[anon\]" <generated)" -ge $(($(count '' <generated) * 9 / 10)) ] ||
  { cat generated && fail "stacks stop in generated code"; }

# Each is given the advice that is of use to it.
unwind --only-comm=garbage 2>advice
grep "Go's runtime switches stacks" advice
! grep -e -fasynchronous-unwind-tables advice || fail "Go is told to rebuild"
unwind --only-comm=node 2>advice
grep -e --perf-basic-prof advice
! grep -i java advice || fail "node is taken for Java"

# The kernel's own chains reach the base of a goroutine.
record --call-graph fp -- ./go
unwind
expect go main.leaf 'runtime.goexit[^;]*;([^;]+;)*main.leaf'
