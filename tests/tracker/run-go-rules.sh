#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The rules from the Go runtime's table agree with Go's CFI, for each machine
# and each place that linkers give the table.

. "$srcdir/common-subr.sh"
need_x86
need go gcc

echo 'package main; func main() { println("hello") }' >hello.go
export GOCACHE="$PWD/cache" GOPROXY=off CGO_ENABLED=0 GOARCH=amd64
for arch in amd64 386 arm64; do GOARCH=$arch go build -o $arch hello.go; done
go build -buildmode=pie -o pie hello.go
CGO_ENABLED=1 CC=gcc go build -buildmode=pie -ldflags=-linkmode=external -o merged hello.go
testrun "$abs_builddir/tracker/go-rules" amd64 386 arm64 pie merged
