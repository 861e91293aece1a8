#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Run the fuzz targets of the library on their seeds and their past finds.

. "$srcdir/safety/subr.sh"

need clang ld.lld objcopy xz
inputs=$abs_srcdir/fuzz/inputs
testrun "$abs_builddir/safety/replay-maps" "$inputs"/maps/*

sh "$abs_srcdir/fuzz/seed-unwind.sh"
testrun "$abs_builddir/safety/replay-unwind" ./* "$inputs"/unwind/*
