/* A list of the kernel's symbols.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_KALLSYMS_H
#define PROFILE_KALLSYMS_H 1

#include <stdbool.h>
#include <stdint.h>

struct kallsyms;

/* Start reading PATH, which is in the format of /proc/kallsyms.  Unless
   ANCHOR is NULL, the addresses to be looked up are from a boot in which
   that symbol was at ANCHOR_ADDRESS.  MODULES says that the list is current,
   and so holds beyond the kernel proper.  An unreadable PATH names nothing. */
struct kallsyms *kallsyms_new (const char *path, const char *anchor,
			       uint64_t anchor_address, bool modules);

/* Return the function that holds ADDRESS and set *OFFSET, or return NULL.
   The name is valid until the next call.  */
const char *kallsyms_find (struct kallsyms *kallsyms, uint64_t address,
			   uint64_t *offset);

void kallsyms_free (struct kallsyms *kallsyms);

/* Return the function of the symbol NAME, which may be NULL.  That is another
   for the padding before a function, which is hit when its first instruction
   was interrupted, and was taken for a return address.  */
const char *kallsyms_function (const char *name);

#endif /* kallsyms.h */
