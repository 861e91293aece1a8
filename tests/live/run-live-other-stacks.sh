#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Stacks that go on in another: of a signal handler, and in Go with cgo.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

[ "$(uname -m)" = x86_64 ] && [ "${word_size:-}" != -m32 ] || skip "needs x86_64"
need go
need_bpf

# all LEAF CALLERS: samples in LEAF are of no other CALLERS, and hardly any
# stop early.
all() {
  share 97 "^[^;]+;$2;$1 " ";$1 "
  share 100 "^[^;]+;($2|\\[[a-z ]+\\](;.*)?);$1 " ";$1 "
}

compile handlers -pthread
exits 0 "$tool" -e cpu-clock:u -o out.folded -- ./handlers
signal='interrupted(;[^;]+){2,4}'
all 'outer;leaf' "(_start;.*;main|[^;]+;[^;]+);(on_heap|on_stack);$signal"
share 15 ';on_heap;.*;outer;leaf ' ';leaf '
share 15 ';on_stack;.*;outer;leaf ' ';leaf '
all 'inner;leaf' ".*;(on_heap|on_stack);$signal;outer;$signal"

mkdir go
cp "$abs_srcdir"/live/switches.{go,c} go
echo 'module switches' >go/go.mod
build() {
  env -u LD_LIBRARY_PATH -u CC GOCACHE="$PWD/cache" GOPROXY=off CGO_ENABLED=1 \
    sh -c 'cd go && go build -buildvcs=false -o ../switches'
}
build

main='runtime.goexit[^;]*;runtime.main;main.main'
to_c='main._Cfunc_\w+(.abi0)?;runtime.cgocall;runtime.asmcgocall[^;]*'
to_go='c_nest;goBack;crosscall2;(runtime.cgocallback[^;]*;)+[^;]*goBack;main.goBack'
back="($main;main.nest(;$to_c;$to_go){2}|[^;]*;[^;]*;c_start;$to_go)"

exits 0 "$tool" -e cpu-clock:u -F 4000 -o out.folded -- ./switches 60
all c_second "$main;main.second;$to_c"
all c_first "($main|$back);main.first;$to_c"
all main.spin "$back"
share 20 ';c_start;.*;main.spin ' ';main.spin '
share 20 ';main.nest;.*;main.spin ' ';main.spin '
all c_handler "$main;main.signal;$to_c;c_signal(;[^;]+){2,4}"
all '[^;]*vdso[^;]*' \
  "($main;main.clock;time.Now;[^;]+|runtime.[^;]*(;.*)?;runtime.nanotime1[^;]*)"
share 90 ';main.grow;(main.recurse;)+runtime.morestack.*;runtime.copystack' \
  ';runtime.newstack;runtime.copystack'
(($(count ';runtime.systemstack[^;]*;.*') > 0)) || fail "no use of systemstack"
(($(count ';\[no unwind info\];runtime.systemstack[^;]*;runtime') == 0)) ||
  fail "stacks end at systemstack"
! grep inferred err || fail "frames were inferred"

# Without BPF, the kernel's chain leads to the goroutine if C has left the frame
# pointer alone.  Otherwise the stack stops.
exits 0 without_bpf "$tool" -e cpu-clock:u -F 4000 -o out.folded -- ./switches 60
all c_second "$main;main.second;$to_c"
# c_first has it intact in its first and last instructions.
stopped='^switches;\[no unwind info\];runtime.asmcgocall[^;]*'
share 90 "$stopped;c_first " ';c_first '
share 100 "($stopped|;main.first;$to_c);c_first " ';c_first '
says "Go's runtime switches stacks"

# A thread-local variable in C moves the one in which Go has its goroutine.
echo '__thread char variable[200];' >go/variable.c
build
# The BPF program is told so in its own time.
for rounds in 40 400 4000; do
  exits 0 "$tool" -e cpu-clock:u -o out.folded -- ./switches $rounds
  (($(count "$main;main.second;$to_c;c_second ") == 0)) || exit 0
done
fail "the goroutine is never found"
