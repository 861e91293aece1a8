/* From a symbol to the name in the source.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_DEMANGLE_H
#define PROFILE_DEMANGLE_H 1

#include <stdbool.h>
#include "../common/text.h"

/* Store in NAME what to call SYMBOL: demangled, and without a parameter
   list, hash or symbol version.  A final "@plt" stays.  */
void symbol_name (char name[TEXT_SIZE], const char *symbol);

/* The demangler that configure chose.  Store the demangled SYMBOL in NAME,
   as far as it fits, or return false.  */
bool demangle (char name[TEXT_SIZE], const char *symbol);

#endif /* demangle.h */
