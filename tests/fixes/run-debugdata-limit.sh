#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A .gnu_debugdata section that expands too far is ignored.

. "$srcdir/test-subr.sh"

if ! grep -q 'define USE_LZMA' "$abs_top_builddir/config.h"; then
  echo "needs elfutils built with xz support"
  exit 77
fi
if ! xz --version || ! objcopy --version; then
  echo "needs xz and objcopy"
  exit 77
fi

tempfiles lib.c lib.so symbols.xz mini.so found
echo 'static int hidden (void) { return 1; }
int exported (void) { return hidden (); }' >lib.c
${CC-cc} -O0 -fPIC -shared -o lib.so lib.c

# list_symbols ZEROS: so many zero bytes follow the file in the section.
list_symbols() {
  { cat lib.so && head -c "$1" /dev/zero; } | xz -0 -C none >symbols.xz
  objcopy -S --add-section .gnu_debugdata=symbols.xz lib.so mini.so
  testrun "$abs_builddir/dwflsyms" -e mini.so >found
  grep -w exported found
}

list_symbols 1000000
grep -w hidden found

list_symbols 270000000
if grep -w hidden found; then exit 1; fi
