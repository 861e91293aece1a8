# shellcheck shell=sh
# SPDX-License-Identifier: GPL-3.0-or-later
# What the tests of the code readers share.

. "$srcdir/common-subr.sh"

# tool NAME ARGUMENT...: run one of this folder's test programs.
tool() {
  tool_name=$1
  shift
  testrun "$abs_builddir/code-readers/$tool_name" "$@"
}
