/* The system call for BPF.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_BPF_CALL_H
#define PROFILE_BPF_CALL_H 1

#include <errno.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* BPF_F_MMAPABLE, which older headers lack.  */
#define MAP_MAPPABLE (1 << 10)

static inline int
bpf (int command, union bpf_attr *attr)
{
  return syscall (SYS_bpf, command, attr, sizeof *attr);
}

/* Returns a descriptor, or -1 with errno set.  */
static inline int
map_new (enum bpf_map_type type, size_t key_size, size_t value_size,
	 size_t count, uint32_t flags)
{
  union bpf_attr attr;
  memset (&attr, 0, sizeof attr);
  attr.map_type = type;
  attr.key_size = key_size;
  attr.value_size = value_size;
  attr.max_entries = count;
  attr.map_flags = flags;
  return bpf (BPF_MAP_CREATE, &attr);
}

/* Returns 0 or an errno.  */
static inline int
map_set (int map, const void *key, const void *value)
{
  union bpf_attr attr;
  memset (&attr, 0, sizeof attr);
  attr.map_fd = map;
  attr.key = (uintptr_t) key;
  attr.value = (uintptr_t) value;
  return bpf (BPF_MAP_UPDATE_ELEM, &attr) == 0 ? 0 : errno;
}

/* Returns a descriptor, or -1 with errno set.  */
static inline int
program_load (int type, const char *name, const struct bpf_insn *code,
	      size_t count)
{
  union bpf_attr attr;
  memset (&attr, 0, sizeof attr);
  attr.prog_type = type;
  attr.insn_cnt = count;
  attr.insns = (uintptr_t) code;
  attr.license = (uintptr_t) "GPL";
  snprintf (attr.prog_name, sizeof attr.prog_name, "%s", name);
  return bpf (BPF_PROG_LOAD, &attr);
}

#endif /* bpf-call.h */
