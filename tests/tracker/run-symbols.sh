#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The shared symbol index answers as the linear search does.

. "$srcdir/common-subr.sh"
need_x86

# Symbols that nest, overlap, coincide and have no size.
cat >odd.s <<'END'
	.macro sym name, bind, size
	.ifnc \bind,local
	.\bind \name
	.endif
\name:	.size \name, \size
	.endm
	.text
	sym outer, local, 64
	.skip 8
	sym weak_inner, weak, 16
	sym global_inner, globl, 24
	sym short_inner, globl, 8
	.skip 4
	sym inner_label, globl, 0
	sym late_weak, weak, 30
	.skip 60
	sym label_one, local, 0
	sym label_two, local, 0
	.skip 8
	sym global_label, globl, 0
	sym local_twin, local, 4
	.skip 16
	.globl absolute
	absolute = 0x40001010
	.data
	sym datum, globl, 8
	.skip 32
END
gcc -shared -nostdlib -o odd.so odd.s
gcc -static -O2 -o static "$abs_srcdir/tracker/stepped.c"

# The base's files with separate debug files, MiniDebugInfo, only dynamic
# symbols, prelinking and compressed tables.
base="testfilebaztab testfilebazdbg testfilebazdyn testfilebazmdb testfilebazmin
  testfilebasmin testfilebaxmin testfilebazdbg_pl testfilebazmin_pl
  testfile66 testfile-zgabi64"
files=
for name in $base; do
  testfiles "$name"
  files="$files $PWD/$name"
done
testfiles testfilebazdbg.debug

# shellcheck disable=SC2086
testrun "$abs_builddir/tracker/symbols" "$PWD/odd.so" "$PWD/odd.so" "$PWD/static" \
  "$(gcc -print-file-name=libc.so.6)" "$(gcc -m32 -print-file-name=libc.so.6)" \
  "$(gcc -print-file-name=libstdc++.so.6)" $files
