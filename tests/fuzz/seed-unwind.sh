#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Write the first inputs of fuzz-unwind.c to the current directory: a tiny
# library of each kind, and a CFI program, each with several trailers.
set -e

cat >seed.c <<'END'
extern int outside (char *);
static int leaf (int x) { return x * x; }
int (*hook) (int) = leaf;
int plain (int x) { char b[40]; return outside (b) + hook (x); }
int grows (int x) { return outside (__builtin_alloca (x)) + plain (x); }
int realigns (int x)
{ _Alignas (64) char b[64]; return outside (b) + outside (__builtin_alloca (x)); }
__asm__ (".text\nlabel: nop");
END

# library NAME FLAG...
library() {
  name=$1
  shift
  clang -O1 -fPIC -shared -nostdlib -fuse-ld=lld -fno-ident -o "$name.so" seed.c \
    -Wl,--build-id,-z,max-page-size=16,-z,norelro "$@"
}

for machine in x86_64 i386 aarch64; do
  library $machine --target=$machine-linux-gnu -fasynchronous-unwind-tables
  library $machine-bare --target=$machine-linux-gnu -fno-omit-frame-pointer \
    -fno-asynchronous-unwind-tables -fno-unwind-tables
done
x86=--target=x86_64-linux-gnu
library debug-frame $x86 -gline-tables-only -fno-asynchronous-unwind-tables
library compressed $x86 -gline-tables-only -fno-asynchronous-unwind-tables \
  -Wl,--compress-debug-sections=zlib
library no-hdr $x86 -Wl,--no-eh-frame-hdr,-z,now
library mini $x86 -s
xz -c --lzma2=dict=4k <x86_64.so >mini.xz
objcopy --add-section .gnu_debugdata=mini.xz mini.so
cp x86_64.so no-sections.so
head -c 8 /dev/zero | dd of=no-sections.so bs=1 seek=40 conv=notrunc 2>/dev/null
head -c 4 /dev/zero | dd of=no-sections.so bs=1 seek=60 conv=notrunc 2>/dev/null

# The CFA is [sp + 8] + 16, and bp is at the address in bp.  Then a call.
printf '\17\5\167\10\6\43\20\20\6\2\166\0\125\110\211\345\377\320\135\303' >cfi.so

for file in *.so; do
  for flags in 0 3 14; do
    {
      cat "$file"
      printf '%b' "\\0$flags\\0\\014\\0"
      LC_ALL=C awk -v seed="$flags$(wc -c <"$file")" 'BEGIN { srand(seed)
        for (i = 0; i < 94; i++) printf "%c%c", 1 + rand() * 255, 1 + rand() * 140 }'
    } >"${file%.so}-$flags"
  done
done
rm seed.c mini.xz ./*.so
