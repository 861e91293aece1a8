/* Having the running kernel name its own addresses.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* Printing /proc/kallsyms takes the kernel as long as we take for 10,000
   samples.  This program prints one address, and is attached to nothing.  */

#include <config.h>

#include <stdlib.h>
#include <sys/mman.h>

#include "libeu.h"
#include "../complete/bpf-call.h"
#include "bpf-symbols.h"

/* Numbers that older headers do not name.  */
enum
{
  COMMAND_FREEZE = 22,
  MAP_READ_ONLY = 1 << 7,
  MAP_VALUE = 2,
  SNPRINTF = 165,
};

struct exchange
{
  uint64_t address;
  char text[1024]; /* As "name+0x10/0x80 [module]".  */
};

struct bpf_symbols
{
  struct kernel_namer namer;
  int program;
  struct exchange *exchange;
};

static const char *
find (struct kernel_namer *namer, uint64_t address, uint64_t *offset)
{
  struct bpf_symbols *symbols = (struct bpf_symbols *) namer;
  union bpf_attr attr;
  memset (&attr, 0, sizeof attr);
  attr.test.prog_fd = symbols->program;
  symbols->exchange->address = address;
  char *plus = (bpf (BPF_PROG_TEST_RUN, &attr) == 0
		    ? strchr (symbols->exchange->text, '+')
		    : NULL);
  if (plus == NULL)
    return NULL;
  *plus = '\0';
  *offset = strtoull (plus + 1, NULL, 16);
  return symbols->exchange->text;
}

/* The maps EXCHANGE and FORMAT have one value each.  */
static int
load (int exchange, int format)
{
#define SET(reg, value)                                                       \
 {                                                                            \
  BPF_ALU64 | BPF_MOV | BPF_K, reg, 0, 0, value                               \
 }
#define POINT(reg, map, offset)                                               \
 { BPF_LD | BPF_DW, reg, MAP_VALUE, 0, map }, { .imm = (offset) }
  const struct bpf_insn code[] = {
    POINT (1, exchange, offsetof (struct exchange, text)),
    SET (2, sizeof (struct exchange) - offsetof (struct exchange, text)),
    POINT (3, format, 0),
    POINT (4, exchange, offsetof (struct exchange, address)),
    SET (5, sizeof (uint64_t)),
    { BPF_JMP | BPF_CALL, 0, 0, 0, SNPRINTF },
    { BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
  };
  return program_load (BPF_PROG_TYPE_RAW_TRACEPOINT, "eu_kernel_name", code,
		       sizeof code / sizeof *code);
}

struct kernel_namer *
bpf_symbols_new (void)
{
  static const char text[] = "%pS";
  int exchange = map_new (BPF_MAP_TYPE_ARRAY, 4, sizeof (struct exchange), 1,
			  MAP_MAPPABLE);
  int format = map_new (BPF_MAP_TYPE_ARRAY, 4, sizeof text, 1, MAP_READ_ONLY);
  union bpf_attr attr;
  memset (&attr, 0, sizeof attr);
  attr.map_fd = format;
  int program = (map_set (format, &(int){ 0 }, text) == 0
			 && bpf (COMMAND_FREEZE, &attr) == 0
		     ? load (exchange, format)
		     : -1);
  void *memory
      = (program >= 0 ? mmap (NULL, sizeof (struct exchange),
			      PROT_READ | PROT_WRITE, MAP_SHARED, exchange, 0)
		      : MAP_FAILED);
  close (exchange);
  close (format);
  if (memory == MAP_FAILED)
    {
      close (program);
      return NULL;
    }
  struct bpf_symbols *symbols = xmalloc (sizeof *symbols);
  *symbols = (struct bpf_symbols){ { find }, program, memory };
  return &symbols->namer;
}

void
bpf_symbols_free (struct kernel_namer *namer)
{
  struct bpf_symbols *symbols = (struct bpf_symbols *) namer;
  if (symbols == NULL)
    return;
  munmap (symbols->exchange, sizeof *symbols->exchange);
  close (symbols->program);
  free (symbols);
}
