#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Frames, registers, errors and callbacks are stock's, for each row of CFI.

. "$srcdir/classic/subr.sh"
need clang ld.lld

system_files rows 500
saw '^frame 3 .* eh_frame' '^frame .* ebl' '^result -1' '^result 0' \
  '^activation 0' '^find_elf' '^find_debuginfo'

# Rules that compilers do not write, in .eh_frame and in .debug_frame.
for section in eh_frame debug_frame; do
  { echo ".cfi_sections .$section" && cat "$abs_srcdir/classic/rules.s"; } |
    gcc -g -shared -nostdlib -xassembler -o $section.so - 2>ld.log
done
$settle
each_file rows 1000 eh_frame.so debug_frame.so
saw '^frame 2 .* dwarf' '^activation 1'

# Modules that come and go, also in the middle of a stack.  Which of two that
# overlap has an address depends on fix-adjacent-modules.
small_library one.so one 8
$settle
as_stock limit 500 spacing 0x10000 rows one.so
saw '^frame 3 .* eh_frame' '^find_elf one.so 20040000'
same limit 500 spacing 0x180 rows one.so spacing 0x2000 rows one.so

# Signed return addresses.
echo 'void g (void); void f (void) { g (); g (); }' |
  clang --target=aarch64-linux-gnu -mbranch-protection=pac-ret -fuse-ld=lld \
    -O2 -shared -nostdlib -xc -o signed.so -
as_stock signature 0x7f000000000000 rows signed.so
saw '^frame 1 .* eh_frame signed.so'

# Machines whose registers have other numbers, or offsets, or masks.
set -- backtrace.ppc.exec backtrace.ppc64le.fp.exec backtrace.s390.exec \
  backtrace.s390x.exec backtrace.sparc.exec backtrace.x32.exec testfilearm \
  testfile-riscv64
testfiles "$@"
each_file rows 100 "$@"

all_libraries rows
