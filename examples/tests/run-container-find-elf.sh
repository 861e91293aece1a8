#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# The custom find_elf tells apart the files that containers have at one path,
# and shares those that they have in common.

# shellcheck source=examples/tests/subr.sh
. "$(dirname "$0")/subr.sh"

unshare -rm true || skip "needs mount namespaces"
build_example proc-profiler
for name in host first second; do build_work $name; done

# Were the callback to leave a file to the tracker's own, this would say so.
cat >spy.c <<'END'
#include <elfutils/libdwfl.h>
#include <stdio.h>
__typeof (dwfl_process_tracker_find_elf) __real_dwfl_process_tracker_find_elf;
int __wrap_dwfl_process_tracker_find_elf (Dwfl_Module *mod, void **data,
    const char *name, Dwarf_Addr base, char **file_name, Elf **elfp)
{
  fprintf (stderr, "left to the tracker: %s\n", name);
  return __real_dwfl_process_tracker_find_elf (mod, data, name, base,
                                               file_name, elfp);
}
END
build -o spying spy.c -Wl,--wrap=dwfl_process_tracker_find_elf \
  "$examples"/{proc-profiler,container-find-elf,sampler,print}.c

# shellcheck disable=SC2016  # the inner shells expand them
profile ./spying sh -c 'for name in first second; do
  unshare -rm sh -c "mount --bind $name host && exec ./host"; done'
check_stacks first
check_stacks second
if grep host_leaf out.folded; then fail "the host's file was used"; fi
if grep "left to the tracker: $work/host" err; then
  fail "the callback did not find the container's file"
fi

# Two processes, with the program, libc, the dynamic linker and the vDSO.
profile ./proc-profiler ./host
check_stacks host
check_sharing 4
