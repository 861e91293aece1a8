/* Spend some time in C++ functions, most of them inlined.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <vector>

#define INLINE inline __attribute__ ((always_inline))
#define OUTLINE __attribute__ ((noinline))

namespace shapes
{
volatile long area;

INLINE void
step ()
{
  area = area * 3 + 1;
}

INLINE void
grow (long steps)
{
  for (long i = 0; i < steps; i++)
    step ();
}

template <typename T> struct Box
{
  OUTLINE void
  fill (T steps, const char *) const
  {
    grow (steps);
    area = 0;
  }
};

/* This has deep and scattered inlined calls, and functions in a function.  */
OUTLINE long
sort (int count)
{
  std::map<long, int> seen;
  std::vector<long> all;
  for (int i = 0; i < count; i++)
    all.push_back (std::rand () + seen[i % 7]++);
  auto before = [] (long a, long b) OUTLINE { return std::max (a, 9L) < b; };
  std::sort (all.begin (), all.end (), before);
  return all[0];
}
}

int
main (int argc, char **argv)
{
  shapes::area = shapes::sort (argc);
  while (std::clock () < CLOCKS_PER_SEC / 10)
    shapes::Box<long> ().fill (argc * 1000000L, argv[0]);
  return 0;
}
