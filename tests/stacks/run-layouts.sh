#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Programs and libraries as every linker lays them out.

. "$srcdir/stacks/subr.sh"
need_perf
need python3 ld.gold ld.lld mold musl-gcc

mkdir bin
compile -fPIC -c -o chain.o "$sources/chain.c"
compile -fPIC -c -DONLY_PROGRAM -o program.o "$sources/chain.c"
compile -fPIC -c -DONLY_LIBRARY -o library.o "$sources/chain.c"
compile -fPIC -c -DFAR -o far.o "$sources/chain.c"

# with_library NAME LINK-ARGUMENT...
with_library() {
  name=$1
  shift
  gcc -shared -o "$PWD/lib$name.so" library.o "$@"
  gcc -o "bin/$name" program.o "$PWD/lib$name.so"
}

for ld in bfd gold lld mold; do
  gcc -fuse-ld=$ld -pie -o bin/$ld-pie chain.o
  gcc -fuse-ld=$ld -no-pie -o bin/$ld-fixed chain.o
  gcc -fuse-ld=$ld -static -o bin/$ld-static chain.o
  with_library $ld-library -fuse-ld=$ld
done
gcc -static-pie -o bin/static-pie chain.o
gcc -Wl,--section-start=.far=0x800000 -o bin/two-texts far.o
gcc -fuse-ld=lld -no-pie -Wl,--section-start=.far=0x800010 -o bin/lld-two-texts far.o
with_library high -Wl,-Ttext-segment=0x12340000
with_library big-pages -Wl,-z,max-page-size=0x200000,-z,noseparate-code
gcc -Wl,--no-eh-frame-hdr -o bin/no-eh-hdr chain.o
gcc -Wl,--build-id=none -o bin/no-build-id chain.o
compile -m32 -o bin/i386 "$sources/chain.c"
compile -m32 -static -o bin/i386-static "$sources/chain.c"
musl-gcc -O2 -o bin/musl "$sources/chain.c"
musl-gcc -O2 -static -o bin/musl-static "$sources/chain.c"

# Clear e_shoff, e_shnum and e_shstrndx.
with_library no-sections
dd if=/dev/zero of=libno-sections.so bs=1 seek=40 count=8 conv=notrunc status=none
dd if=/dev/zero of=libno-sections.so bs=1 seek=60 count=4 conv=notrunc status=none

compile -o loader "$sources/loader.c" -ldl
compile -fPIC -shared -DONLY_LIBRARY -Dleaf=other -DSIZE=400 -o other.so "$sources/chain.c"
compile -fPIC -c -DONLY_LIBRARY -DFAR -o far.o "$sources/chain.c"
printf '%s\n' .text '.balign 4096' '.globl hole' 'hole: .skip 4096' \
  '.section .note.GNU-stack, ""' >hole.s
gcc -shared -o hole.so far.o hole.s
for how in reuse twice hole; do ln -s loader $how; done

# Two libraries in a zip file, and one after other data.
compile -fPIC -shared -nostdlib -DONLY_LIBRARY -DMEMBER -Wl,-e,middle \
  -o one.so "$sources/chain.c"
compile -fPIC -shared -nostdlib -DONLY_LIBRARY -DMEMBER -Wl,-e,middle \
  -Dleaf=other -DSIZE=400 -fuse-ld=lld -o two.so "$sources/chain.c"
strip -o bare.so one.so
python3 - <<'END'
import zipfile
with zipfile.ZipFile('app.apk', 'w') as archive:
    for start, name in enumerate(['one.so', 'two.so', 'bare.so'], 1):
        member = zipfile.ZipInfo('lib/' + name)
        padding = start * 32768 - archive.fp.tell() - 30 - len(member.filename)
        member.extra = b'\x35\xd9' + (padding - 4).to_bytes(2, 'little')
        member.extra += bytes(padding - 4)
        archive.writestr(member, open(name, 'rb').read())
END
head -c 8192 /dev/zero | cat - one.so >bundle
compile -o zipped "$sources/member.c"
ln zipped bundled

# shellcheck disable=SC2016
record -- sh -ec 'for program in bin/*; do $program; done
  ./reuse reuse ./libbfd-library.so ./other.so
  ./twice twice ./liblld-library.so -
  ./hole hole ./hole.so -
  ./zipped app.apk 32768 65536 98304; ./bundled bundle 8192'
unwind

for program in bin/*; do
  expect "${program#bin/}" leaf "$root;outer;middle;leaf"
done
expect zipped leaf "$root;call;middle;leaf"
expect zipped other "$root;call;middle;other"
expect zipped '\[bare.so\]' "$root;call;middle;[^;]+"
expect bundled leaf "$root;call;middle;leaf"
expect reuse leaf "$root;first;middle;leaf"
expect reuse other "$root;second;middle;other"
for how in twice hole; do
  expect $how leaf "$root;(first|second);middle;leaf"
  expect $how 'second;middle;leaf' "$root;second;middle;leaf"
done
