/* A C++ program that spends its time in deeply inlined templates.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <ctime>

#define TYPES 2
#include "templates.cc"

int
main ()
{
  std::string text;
  for (int i = 0; i < 2000; i++)
    text += std::string (1 + i % 3, 'a' + i % 26) + "=" + std::to_string (i)
	    + " ";
  size_t size = 0;
  while (std::clock () < CLOCKS_PER_SEC)
    size += work (text).size ();
  return size == 0;
}
