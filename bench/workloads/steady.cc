/* A C++ program that does a fixed amount of work, and prints the milliseconds
   of CPU time that it took.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: steady REPEATS [threads]

   With "threads", it starts and joins two for each repeat.  */

#include <cstdio>
#include <ctime>

#define TYPES 2
#include "templates.cc"

int
main (int argc, char **argv)
{
  std::string text;
  for (int i = 0; i < 2000; i++)
    text += std::string (1 + i % 3, 'a' + i % 26) + "=" + std::to_string (i)
	    + " ";
  policy = argc > 2 ? std::launch::async : std::launch::deferred;
  size_t size = 0;
  for (int i = argc > 1 ? std::stoi (argv[1]) : 0; i > 0; i--)
    size += work (text).size ();
  std::printf ("%.3f\n", 1000.0 * std::clock () / CLOCKS_PER_SEC);
  return size == 0;
}
