/* From a symbol to the name in the source.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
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

/* OCaml writes Module.name as camlModule__name or, since 5.1, camlModule.name,
   and other characters than letters as $XX.  */
static bool
demangle_ocaml (char name[TEXT_SIZE], const char *symbol)
{
  if (!startswith (symbol, "caml") || symbol[4] < 'A' || symbol[4] > 'Z'
      || (strstr (symbol, "__") == NULL && strpbrk (symbol, ".$") == NULL))
    return false;

  size_t length = 0;
  for (const char *p = symbol + strlen ("caml");
       *p != '\0' && length < TEXT_SIZE - 1; p++)
    if (p[0] == '_' && p[1] == '_')
      {
	name[length++] = '.';
	p++;
      }
    else if (p[0] == '$' && p[1] >= '2' && p[1] <= '7'
	     && isxdigit ((unsigned char) p[2]))
      {
	name[length++]
	    = (char) strtol ((char[]){ p[1], p[2], '\0' }, NULL, 16);
	p += 2;
      }
    else
      name[length++] = *p;
  name[length] = '\0';
  return true;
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

  bool mangled
      = bare[0] == '_' && (bare[1] == 'Z' || bare[1] == 'R' || bare[1] == 'D');
  if (!(mangled ? demangle (name, bare) : demangle_ocaml (name, bare)))
    {
      name[0] = '\0';
      append (name, bare);
    }
  if (plt)
    append (name, "@plt");
  free (bare);
}
