/* The layout of the running kernel's structures.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_BTF_H
#define PROFILE_BTF_H 1

#define BTF_PATH "/sys/kernel/btf/vmlinux"

struct btf;

/* Returns NULL with errno set on failure.  */
struct btf *btf_open (void);
void btf_close (struct btf *btf);

/* Return the offset in bytes of PATH, such as "task_struct.thread.fsbase",
   within the structure that it starts with.  Returns -1 if there is none.  */
int btf_offset (struct btf *btf, const char *path);

#endif /* btf.h */
