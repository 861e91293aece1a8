#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Write a first input for fuzz-go-table to the current directory.

set -e
echo 'package main; func main() {}' >empty.go
GOCACHE="$PWD/cache" go build -o empty empty.go
objcopy -O binary -j .gopclntab empty table
rm -r cache empty empty.go
