#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Symbols and source lines are stock's, at the edges of symbols and sections.

. "$srcdir/classic/subr.sh"

system_files symbols 200
saw '^addrinfo .* in other' '^addrsym .* _Z' '^addrname .* (none)'

# Symbols of every binding that nest, overlap, coincide and have no size.
awk 'BEGIN {
  split("local weak globl", binding)
  for (i = x = 1; i <= 300; i++) {
    x = (x * 75 + 74) % 65537
    if (i % 100 == 0)
      print ".section .part" i ",\"ax\""
    size = x % 7 < 3 ? 0 : x % 23
    print "." binding[1 + x % 3] " s" i "; s" i ": .size s" i "," size
    print ".fill " (int(x / 21) % 3 * 6)
  }
  print ".globl absolute; absolute = 0x10001010"
}' >odd.s
gcc -c odd.s
gcc -shared -nostdlib -o odd.so odd.o
$settle
each_file symbols 0 odd.so odd.o
saw '^addrinfo .* s299 '

# The base's files with separate debug files, MiniDebugInfo, only dynamic
# symbols, no sections, prelinking, function descriptors and compressed tables.
set -- testfilebaztab testfilebazdbg testfilebazdyn testfilebazmdb \
  testfilebazmin testfilebasmin testfilebaxmin testfilebazdbg_pl \
  testfilebazmin_pl testfilebazdbgppc64 testfilebazminppc64 \
  testfilebazdynppc64 testfilebazdbgppc64_pl testfile66 testfile-zgabi64 \
  testfile-zgabi32be testfile-zgnu64 testfilenolines backtrace.ppc.exec \
  testfilearm
testfiles "$@" testfilebazdbg.debug testfilebazdbgppc64.debug
$settle
each_file symbols 0 "$@"
saw '^found .*testfilebazdbg.debug'

each_file lines 100 "$(library -m64 libc.so.6)" testfilebazdbg \
  testfile-zgabi64 testfile-zgabi32be testfile-zgnu64 testfilebazdyn
saw '^addrdie .*\.c:[1-9]'

all_libraries symbols
