#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A module gets the file that was mapped, or none.

. "$srcdir/common-subr.sh"
need gcc nm

cat >program.c <<'END'
#include <stdint.h>
#include <unistd.h>
void NAME (void) {}
int main (void)
{
  uint64_t at = (uintptr_t) NAME;
  return write (1, &at, 8) != 8 || read (0, &at, 1) != 0;
}
END

# Their build IDs spell "ID-1" and "ID-2".
gcc -fPIE -pie -DNAME=one -Wl,--build-id=0x49442d31 -o one program.c
gcc -fPIE -pie -DNAME=two -Wl,--build-id=0x49442d32 -o two program.c
testrun "$abs_builddir/tracker/which-file" "$(pwd -P)/installed" \
  "$(nm one | sed -n 's/ T one$//p')"
