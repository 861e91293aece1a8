#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A line program may define a file with a relative name, in a unit that has no
# directory.

. "$srcdir/test-subr.sh"
tempfiles lines.s lines.o

cat >lines.s <<'END'
	.section .debug_line
	.4byte 3f - 1f
1:	.2byte 2
	.4byte 2f - 0f
0:	.byte 1, 1, -5, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1
	.byte 0, 0
2:	.byte 0, 11, 3
	.asciz "chosen"
	.byte 0, 0, 0
	.byte 1, 0, 1, 1
3:
END
# shellcheck disable=SC2086  # CC may have options
${CC:-gcc} -c lines.s || exit 77

testrun "$abs_builddir/next-lines" lines.o | grep '^0: chosen:1:'
