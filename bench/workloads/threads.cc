/* A large C++ program with deep threads, for a stack dump.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: threads THREADS DEPTH

   Each thread takes a path of its own through the program's functions, so few
   addresses occur twice.  Prints a line when all are waiting.  */

#include <array>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <utility>

#define FUNCTIONS 10000

namespace service
{
struct request
{
  unsigned route;
  int hops;
};

pthread_barrier_t all_deep;
long forward (request &);

template <int N> struct handler
{
  static long
  serve (request &r)
  {
    volatile char scratch[16 + 8 * (N % 16)];
    scratch[0] = N % 100;
    return forward (r) + scratch[0] + N;
  }
};

template <int... N>
constexpr std::array<long (*) (request &), sizeof...(N)>
handlers (std::integer_sequence<int, N...>)
{
  return { handler<N>::serve... };
}

__attribute__ ((noinline)) long
forward (request &r)
{
  static constexpr auto table
      = handlers (std::make_integer_sequence<int, FUNCTIONS> ());
  r.route = r.route * 1103515245 + 12345;
  if (r.hops-- > 0)
    return table[(r.route >> 8) % FUNCTIONS](r);
  pthread_barrier_wait (&all_deep);
  return pause ();
}

void *
work (void *r)
{
  return reinterpret_cast<void *> (forward (*static_cast<request *> (r)));
}
}

int
main (int argc, char **argv)
{
  if (argc != 3)
    return 2;
  unsigned threads = atoi (argv[1]);
  prctl (PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  pthread_barrier_init (&service::all_deep, nullptr, threads + 1);

  /* Small stacks keep the core small.  */
  pthread_attr_t attributes;
  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, 128 * 1024);
  for (unsigned i = 0; i < threads; i++)
    {
      pthread_t thread;
      if (pthread_create (&thread, &attributes, service::work,
			  new service::request{ i, atoi (argv[2]) })
	  != 0)
	return 1;
    }
  pthread_barrier_wait (&service::all_deep);
  puts ("ready");
  fflush (stdout);
  return pause ();
}
