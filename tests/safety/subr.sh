# shellcheck shell=sh
# SPDX-License-Identifier: GPL-3.0-or-later

. "$srcdir/common-subr.sh"

# sized QUICK LONG: print the second if SOAK is set, as by "make soak".
sized() { if [ -n "${SOAK-}" ]; then echo "$2"; else echo "$1"; fi; }

# link KIND FLAG...: build link_KIND.so, and add it to $links.  Any flags in
# $bulky are used too.
link() {
  name=link_$1
  shift
  # shellcheck disable=SC2086  # a list of flags
  gcc -O1 -g -fPIC -shared -fomit-frame-pointer -Wl,--build-id -DNAME="$name" \
    -o "$name.so" "$abs_srcdir/safety/link.c" $word_flag ${bulky-} "$@"
  links="$links $PWD/$name.so"
}

has_xz() { grep -q 'define USE_LZMA' "$abs_top_builddir/config.h"; }

# link_with_debugdata KIND ZEROS: its symbols are in .gnu_debugdata, and are
# followed there by so many zero bytes.
link_with_debugdata() {
  link "$1"
  objcopy --only-keep-debug -R '.debug*' "link_$1.so" symbols
  { cat symbols && head -c "$2" /dev/zero; } | xz -0 -C none >symbols.xz
  objcopy -S --add-section .gnu_debugdata=symbols.xz "link_$1.so"
}

link_separate() {
  link separate -fno-asynchronous-unwind-tables -fno-unwind-tables
  objcopy --only-keep-debug link_separate.so separate.debug
  objcopy -S --add-gnu-debuglink=separate.debug link_separate.so
}

# drop_section_headers FILE: zero e_shoff, e_shnum and e_shstrndx.
drop_section_headers() {
  if [ -n "$word_flag" ]; then set -- "$1" 32 48; else set -- "$1" 40 60; fi
  for offset in "$2" "$3"; do
    head -c 4 /dev/zero | dd of="$1" bs=1 seek="$offset" conv=notrunc 2>/dev/null
  done
}

# The libraries must have the word size of the test programs.
word_flag=
if [ "$(od -An -j4 -N1 -tu1 "$abs_builddir/safety/misuse")" -eq 1 ]; then
  word_flag=-m32
fi

# Build the libraries of chain.c.
make_links() {
  need gcc objcopy xz
  links=
  link plain
  link exported -DEXPORTED -DPADDING=200000
  link unsorted -Wl,--no-eh-frame-hdr
  link compressed -gz -fno-asynchronous-unwind-tables -fno-unwind-tables
  link large_compressed -gz -DPADDING=200000

  link bare -DEXPORTED
  drop_section_headers link_bare.so
  link large_bare -DEXPORTED -DPADDING=200000
  drop_section_headers link_large_bare.so

  link_separate
  if has_xz; then link_with_debugdata mini 0; fi
}

# Build libraries for chain.c that have each form of DWARF instead.
make_dwarf_links() {
  need gcc objcopy dwz llvm-dwp
  links=
  link exported -DEXPORTED -gdwarf-4
  link bulky -DBULKY -fno-eliminate-unused-debug-types -fdebug-types-section
  link compressed -gz
  link gnu_compressed -gz=zlib-gnu
  link_separate

  link dwz
  cp link_dwz.so twin.so
  dwz -m common.debug -M common.debug link_dwz.so twin.so

  link packaged -gsplit-dwarf -gdwarf-4
  llvm-dwp -o link_packaged.so.dwp ./*.dwo
  rm ./*.dwo
  link split -gsplit-dwarf
}
