# SPDX-License-Identifier: GPL-3.0-or-later
# Work for a parallel build: UNITS short runs of the C compiler.

units := $(addprefix unit,$(shell seq $(UNITS)))
source := $(dir $(lastword $(MAKEFILE_LIST)))many.c

all: $(units)

$(units):
	/usr/bin/gcc -c -o /dev/null $(source)
