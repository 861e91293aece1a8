#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Hand-written and generated code: the whole stack, or an honest stop.

. "$srcdir/stacks/subr.sh"
need_perf

gcc -O2 -fno-omit-frame-pointer -rdynamic -o assembly "$sources/assembly.c" \
  "$sources/x86_64-frames.s" -ldl
mkdir bin
for name in leaf_by_rax leaf_by_r10 via_rbx via_r15 leaf_popped leaf_red_zone \
  leaf_no_cfi dead_end victim jit_framed jit_frameless jit_framed_leaf \
  jit_passed_on leaf_unrolled; do
  ln assembly bin/$name
done
# shellcheck disable=SC2016
record -- sh -ec 'for program in bin/*; do $program "${program#bin/}"; done
  ./assembly jit_frameless_leaf'
unwind

middle="$root;outer;middle"
stop='\[no unwind info\]'
jit='\[[^];]*(unknown|anon|jit|JIT)[^];]*\]'
for name in leaf_by_rax leaf_by_r10 leaf_popped leaf_no_cfi leaf_unrolled; do
  expect $name $name "$middle;$name"
done
for name in via_rbx via_r15; do
  expect $name leaf "$middle;$name;leaf"
done
expect leaf_red_zone leaf_red_zone "($root;outer|$stop);middle;leaf_red_zone"
expect dead_end leaf "$stop;dead_end;leaf"
expect victim leaf "$middle;victim;[^;]+;handler;leaf"
expect jit_framed leaf "$middle;$jit;leaf"
expect jit_frameless leaf "($middle|$stop);$jit;leaf"
expect jit_passed_on leaf "($middle;$jit;$jit|$stop);$jit;leaf"
expect jit_framed_leaf "middle;$jit" "$middle;$jit"
expect assembly "middle;$jit" "$middle;$jit"
never "outer;$jit"
