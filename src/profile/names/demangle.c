/* From a symbol to the name in the source.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "demangle.h"

#if !defined HAVE_LIBIBERTY && !defined USE_DEMANGLE
bool
demangle (char name[TEXT_SIZE] __attribute__ ((unused)),
	  const char *symbol __attribute__ ((unused)))
{
  return false;
}
#endif

static void
append (char name[TEXT_SIZE], const char *more)
{
  strncat (name, more, TEXT_SIZE - 1 - strlen (name));
}

void
symbol_name (char name[TEXT_SIZE], const char *symbol)
{
  char *bare = xstrdup (symbol);
  char *suffix = strrchr (bare, '@');
  bool plt = suffix != NULL && suffix != bare && strcmp (suffix, "@plt") == 0;
  if (bare[0] != '@')
    *strchrnul (bare, '@') = '\0';

  /* Link-time optimization makes local names unique by a hash.  */
  suffix = strstr (bare, ".llvm.");
  if (suffix != NULL && suffix != bare)
    *suffix = '\0';

  bool mangled = bare[0] == '_' && (bare[1] == 'Z' || bare[1] == 'R');
  if (!mangled || !demangle (name, bare))
    {
      name[0] = '\0';
      append (name, bare);
    }
  if (plt)
    append (name, "@plt");
  free (bare);
}
