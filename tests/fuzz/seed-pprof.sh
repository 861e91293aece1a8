# shellcheck shell=sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Write inputs for fuzz-pprof.c to the current directory.

python3 -B "$(dirname "$0")/../stacktrace/seeds.py" pprof
