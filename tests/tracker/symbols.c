/* Compare the shared symbol index with the linear search.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "check.h"

static size_t compared, named;

static Dwfl_Module *
report (Dwfl *dwfl, const char *path, Dwarf_Addr base)
{
  Dwfl_Module *mod = dwfl_report_elf (dwfl, path, path, -1, base, true);
  CHECK (mod != NULL && dwfl_report_end (dwfl, NULL, NULL) == 0);
  return mod;
}

struct answer
{
  const char *name;
  GElf_Sym sym;
  GElf_Off offset;
  GElf_Word shndx;
  Dwarf_Addr bias;
  size_t elf_size;
  bool from_main;
};

static struct answer
ask (Dwfl_Module *mod, GElf_Addr addr, bool info)
{
  struct answer a = { .name = NULL };
  Elf *elf = NULL;
  Dwarf_Addr bias;
  a.name = (info ? dwfl_module_addrinfo (mod, addr, &a.offset, &a.sym,
					 &a.shndx, &elf, &a.bias)
		 : dwfl_module_addrsym (mod, addr, &a.sym, &a.shndx));
  if (a.name != NULL && info)
    {
      a.from_main = elf == dwfl_module_getelf (mod, &bias);
      CHECK (elf_rawfile (elf, &a.elf_size) != NULL);
    }
  return a;
}

static void
compare (Dwfl_Module *stock, Dwfl_Module *tracked, GElf_Addr addr)
{
  bool info = compared++ % 4 != 0;
  struct answer a = ask (stock, addr, info), b = ask (tracked, addr, info);
  named += a.name != NULL;
  if (a.name == NULL && b.name == NULL)
    return;
  if (a.name != NULL && b.name != NULL && strcmp (a.name, b.name) == 0
      && memcmp (&a.sym, &b.sym, sizeof a.sym) == 0 && a.offset == b.offset
      && a.shndx == b.shndx && a.bias == b.bias && a.elf_size == b.elf_size
      && a.from_main == b.from_main)
    return;
  printf ("at %#" PRIx64 ": %s, but the index has %s\n", addr,
	  a.name ?: "none", b.name ?: "none");
  exit (1);
}

static void
compare_file (const char *path, Dwarf_Addr base)
{
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *dwfl = dwfl_begin (&stock_callbacks);
  Dwfl_Module *stock = report (dwfl, path, base);
  Dwfl_Module *tracked
      = report (dwfl_begin_with_tracker (tracker), path, base);
  printf ("%s\n", path);

  /* The linear search is slow, so of many symbols take only some.  */
  int count = dwfl_module_getsymtab (stock);
  for (int i = 1; i < count; i += 1 + count / 300)
    {
      GElf_Sym sym;
      GElf_Addr addr;
      if (dwfl_module_getsym_info (stock, i, &sym, &addr, NULL, NULL, NULL)
	  == NULL)
	continue;
      const GElf_Addr around[]
	  = { addr - 1, addr, addr + 1, addr + sym.st_size - 1,
	      addr + sym.st_size };
      for (size_t j = 0; j < sizeof around / sizeof around[0]; j++)
	compare (stock, tracked, around[j]);
    }

  Dwarf_Addr low, high;
  dwfl_module_info (stock, NULL, &low, &high, NULL, NULL, NULL, NULL);
  for (Dwarf_Addr addr = low; addr <= high; addr += 1 + (high - low) / 200)
    compare (stock, tracked, addr);

  CHECK (counters_of (tracker).files_opened == 1);
  dwfl_end (dwfl);
  dwfl_process_tracker_end (tracker);
}

int
main (int argc, char **argv)
{
  for (int i = 1; i < argc; i++)
    compare_file (argv[i], i % 2 ? 0x40000000 : 0);
  printf ("%zu addresses, %zu with names\n", compared, named);
  CHECK (named > compared / 3);
  return 0;
}
