# shellcheck shell=sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Write an input for fuzz-jitdump.c to the current directory.

gcc -O2 -o compiler "$(dirname "$0")/../runtimes/compiler.c" && ./compiler
rm -f compiler
