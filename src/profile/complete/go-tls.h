/* Finding where a thread of a Go program keeps its running goroutine.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_GO_TLS_H
#define PROFILE_GO_TLS_H 1

#include "../common/stack.h"

/* If STACK, of a live process on x86_64, ends where Go has switched stacks,
   set *OFFSET to the distance of that variable from the thread pointer.  */
bool go_tls_offset (const struct stack *stack, int64_t *offset);

#endif /* go-tls.h */
