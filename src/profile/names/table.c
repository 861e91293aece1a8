/* The texts, functions and locations that stacks are made of.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include "../common/text.h"
#include "table.h"

uint32_t
names_add_text (struct names *names, const char *raw)
{
  char text[TEXT_SIZE];
  return intern (&names->texts, text, printable (text, raw), NULL);
}
