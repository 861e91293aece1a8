/* Test address look-up among modules that touch one another.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include ELFUTILS_HEADER (dwfl)

#define SIZE 0x1000
#define SLOTS 5

/* Report a module in each of the N slots that ORDER lists, and look up the
   middle of every slot.  */
static void
check (const int *order, int n)
{
  static const Dwfl_Callbacks callbacks;
  Dwfl_Module *expected[SLOTS + 1] = { NULL };

  Dwfl *dwfl = dwfl_begin (&callbacks);
  assert (dwfl != NULL);
  for (int i = 0; i < n; i++)
    {
      Dwarf_Addr start = order[i] * SIZE;
      expected[order[i]] = dwfl_report_module (dwfl, "m", start, start + SIZE);
      assert (expected[order[i]] != NULL);
    }
  dwfl_report_end (dwfl, NULL, NULL);

  for (int slot = 0; slot <= SLOTS; slot++)
    assert (dwfl_addrmodule (dwfl, slot * SIZE + SIZE / 2) == expected[slot]);
  assert (dwfl_addrmodule (dwfl, 0x900000) == NULL);
  dwfl_end (dwfl);
}

/* Check every sequence of slots that starts with the N in ORDER.  */
static void
check_all (int *order, int n, unsigned int used)
{
  check (order, n);
  for (int slot = 0; slot < SLOTS; slot++)
    if ((used & (1u << slot)) == 0)
      {
	order[n] = slot;
	check_all (order, n + 1, used | (1u << slot));
      }
}

int
main (void)
{
  int order[SLOTS] = { 0 };
  check_all (order, 0, 0);
  return 0;
}
