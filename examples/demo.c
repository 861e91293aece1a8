/* What "make demo" profiles: three processes, each with work of its own.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION static __attribute__ ((noinline))
#define COUNT 4000

static volatile double sink;

FUNCTION int
compare_numbers (const void *a, const void *b)
{
  double x = *(const double *) a, y = *(const double *) b;
  return (x > y) - (x < y);
}

FUNCTION void
make_numbers (double *numbers)
{
  for (int i = 0; i < COUNT; i++)
    numbers[i] = sin (i * 1000.0 + sink);
}

FUNCTION void
sort_numbers (void)
{
  static double numbers[COUNT];
  make_numbers (numbers);
  qsort (numbers, COUNT, sizeof *numbers, compare_numbers);
  sink = numbers[COUNT / 2];
}

FUNCTION void
format_line (char *line, size_t size, int number)
{
  sink = snprintf (line, size, "item %d costs %.2f", number, number / 7.0);
}

FUNCTION void
search_text (void)
{
  regex_t pattern;
  if (regcomp (&pattern, "[0-9]+7 costs [0-9]+\\.5", REG_EXTENDED) != 0)
    abort ();
  for (int i = 0; i < COUNT; i++)
    {
      char line[64];
      format_line (line, sizeof line, i);
      sink = regexec (&pattern, line, 0, NULL, 0);
    }
  regfree (&pattern);
}

FUNCTION int
place_queens (unsigned int columns, unsigned int left, unsigned int right)
{
  const unsigned int all = (1 << 10) - 1;
  int ways = columns == all;
  for (unsigned int open = all & ~(columns | left | right); open != 0;
       open &= open - 1)
    {
      unsigned int bit = open & -open;
      ways += place_queens (columns | bit, (left | bit) << 1,
			    (right | bit) >> 1);
    }
  return ways;
}

FUNCTION void
solve_puzzle (void)
{
  sink = place_queens (0, 0, 0);
}

FUNCTION void
run_worker (void (*job) (void), double seconds)
{
  while ((double) clock () < seconds * CLOCKS_PER_SEC)
    job ();
}

int
main (void)
{
  void (*const jobs[]) (void) = { sort_numbers, search_text, solve_puzzle };
  for (int i = 0; i < 3; i++)
    if (fork () == 0)
      {
	run_worker (jobs[i], 0.6 - 0.2 * i);
	return 0;
      }
  while (wait (NULL) > 0)
    continue;
  return 0;
}
