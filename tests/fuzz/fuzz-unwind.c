/* Fuzz unwinding and naming, with any file, registers and stack.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "../safety/synthetic.h"
#include <endian.h>
#include <sys/mman.h>

/* An input is an ELF file, or else a CFI program and code, which are put into
   one.  Its last bytes are this, whatever else they are.  */
struct trailer
{
  uint8_t flags;
  uint8_t machine;
  uint8_t cfi_size;
  uint8_t stack_size;
  uint16_t regs[33];
  uint16_t stack[61];
};

enum
{
  LARGE = 1 << 0, /* The file is padded, so that it is not read whole.  */
  TRUNCATE = 1 << 1,
  CLASSIC = 1 << 2,
  JIT_CODE = 1 << 3,
  SIGNAL_FRAME = 1 << 4,
  FEW_RULES = 1 << 5,
};

#define BASE 0x400000
#define STACK 0x7ffc0000
#define JIT 0x100000
#define DEPTH 64

struct target
{
  GElf_Half machine;
  Dwfl_Mapping code;
  Dwfl *dwfl;
  struct trailer trailer;
};

/* Random words would never be addresses, so the top bits choose a kind.  */
static Dwarf_Word
expand (const struct target *t, uint16_t seed)
{
  Dwarf_Word low = le16toh (seed) & 0x1fff;
  Dwarf_Word size = t->code.end - t->code.start;
  switch (le16toh (seed) >> 13)
    {
    case 0:
    case 1:
      return t->code.start + low % size;
    case 2:
      return t->code.start + (size / 2 - 256 + low % 512) % size;
    case 3:
      return STACK + low % 128 * 4;
    case 4:
      return JIT + low;
    case 5:
      return low;
    case 6:
      return -low;
    default:
      return low << 51 | (t->code.start + low % size);
    }
}

/* Write the file to FD, and note its machine and its executable segment.  */
static void
write_file (struct target *t, int fd, const uint8_t *data, size_t size)
{
  static const GElf_Half machines[] = { EM_X86_64, EM_386, EM_AARCH64 };
  t->machine = machines[t->trailer.machine % 3];
  t->code = library_mapping ("/fuzz", BASE);

  unsigned char *bytes = NULL;
  if (size < sizeof (Elf64_Ehdr) || memcmp (data, ELFMAG, SELFMAG) != 0)
    {
      size_t cfi_size = t->trailer.cfi_size % (size + 1);
      const struct library library
	  = { .machine = t->machine,
	      .large = t->trailer.flags & LARGE,
	      .signal_frame = t->trailer.flags & SIGNAL_FRAME,
	      .cfi = data,
	      .cfi_size = cfi_size,
	      .code = data + cfi_size,
	      .code_size = (size - cfi_size) % TEXT_SIZE };
      data = bytes = library_bytes (&library, &size);
    }
  CHECK (write (fd, data, size) == (ssize_t) size);
  if (bytes == NULL && (t->trailer.flags & LARGE))
    CHECK (ftruncate (fd, size + (160 << 10)) == 0);
  free (bytes);

  Elf *elf = elf_begin (fd, ELF_C_READ, NULL);
  GElf_Ehdr ehdr;
  GElf_Phdr phdr;
  if (gelf_getehdr (elf, &ehdr) != NULL && t->trailer.machine < 250)
    t->machine = ehdr.e_machine;
  for (int i = 0; i < 16 && gelf_getphdr (elf, i, &phdr) != NULL; i++)
    if (phdr.p_type == PT_LOAD && (phdr.p_flags & PF_X))
      {
	t->code.start = BASE + phdr.p_vaddr % BASE;
	t->code.end = t->code.start + phdr.p_filesz % BASE + 1;
	t->code.offset = phdr.p_offset;
      }
  elf_end (elf);
}

struct frames
{
  size_t count;
  Dwarf_Addr pcs[DEPTH];
};

static int
note_frame (Dwfl_Frame *frame, void *arg)
{
  struct frames *frames = arg;
  Dwarf_Word value;
  bool activation;
  CHECK (dwfl_frame_pc (frame, &frames->pcs[frames->count], &activation));
  dwfl_frame_reg (frame, frames->pcs[frames->count] % 40, &value);
  return ++frames->count == DEPTH ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static void
name (Dwfl *dwfl, Dwarf_Addr pc)
{
  Dwfl_Module *mod = dwfl_addrmodule (dwfl, pc);
  GElf_Off offset;
  GElf_Sym sym;
  Elf *elf;
  const char *names[]
      = { dwfl_module_addrfunction (mod, pc, &offset),
	  dwfl_module_addrinfo (mod, pc, &offset, &sym, NULL, &elf, NULL),
	  dwfl_module_addrname (mod, pc) };
  for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
    CHECK (names[i] == NULL || strlen (names[i]) > 0);
}

/* Unwind from the address that register FROM has.  Both calls must agree while
   the file is STABLE, though only the first finds the rules uncached.  */
static void
unwind (const struct target *t, size_t from, bool stable)
{
  const size_t word = t->machine == EM_386 ? 4 : 8;
  const bool arm = t->machine == EM_AARCH64;
  Dwarf_Word regs[33];
  for (size_t i = 0; i < 33; i++)
    regs[i] = expand (t, t->trailer.regs[i]);
  regs[arm ? 32 : 8] = regs[from];
  if (from != 0)
    regs[arm ? 31 : 7] = STACK;

  /* On the heap and of the exact size, so that ASan sees a read outside.  */
  unsigned char words[61 * 8];
  for (size_t i = 0; i < 61; i++)
    memcpy (words + i * word,
	    &(uint64_t){ htole64 (expand (t, t->trailer.stack[i])) }, word);
  size_t size = 61 * word - t->trailer.stack_size % (61 * word);
  unsigned char *stack = malloc (size);
  CHECK (stack != NULL);

  Dwfl_Perf_Sample sample
      = x86_64_sample (regs, memcpy (stack, words, size), size);
  sample.machine = t->machine;
  sample.abi = word / 4;
  sample.regs_mask = arm ? 0x1ffffffff : word == 4 ? 0x1ff : 0xff01ff;
  sample.n_regs = __builtin_popcountll (sample.regs_mask);

  Dwarf_Addr pcs[DEPTH], warm[DEPTH];
  ssize_t count = dwfl_perf_sample_getpcs (t->dwfl, &sample, pcs, NULL, DEPTH);
  Dwfl_Stop_Reason stop = dwfl_perf_sample_stop_reason (t->dwfl);
  CHECK (count != 0 && (count < 0) == (stop == DWFL_STOP_ERROR));
  ssize_t again
      = dwfl_perf_sample_getpcs (t->dwfl, &sample, warm, NULL, DEPTH);
  if (stable && count > 0)
    CHECK (again == count && memcmp (pcs, warm, count * sizeof *pcs) == 0
	   && dwfl_perf_sample_stop_reason (t->dwfl) == stop);

  struct frames frames = { .count = 0 };
  int result = dwfl_perf_sample_getframes (
      t->dwfl, NULL, 0, 0, stack, size, regs, sample.n_regs, sample.regs_mask,
      sample.abi, note_frame, &frames);
  CHECK ((result == 0)
	 == (dwfl_perf_sample_stop_reason (t->dwfl) == DWFL_STOP_COMPLETE));
  free (stack);

  /* Names are first asked for after a truncation, if there is one.  A classic
     module of another machine would read them from the callback's file.  */
  if (from != 0 && (stable || !(t->trailer.flags & CLASSIC)))
    name (t->dwfl, regs[from]);
}

static int file_fd;

static int
find_elf (Dwfl_Module *mod __attribute__ ((unused)),
	  void **userdata __attribute__ ((unused)),
	  const char *module_name __attribute__ ((unused)),
	  Dwarf_Addr base __attribute__ ((unused)),
	  char **file_name __attribute__ ((unused)),
	  Elf **elfp __attribute__ ((unused)))
{
  return dup (file_fd);
}

/* No debug link is followed on this machine.  */
static int
no_debuginfo (Dwfl_Module *mod __attribute__ ((unused)),
	      void **userdata __attribute__ ((unused)),
	      const char *module_name __attribute__ ((unused)),
	      Dwarf_Addr base __attribute__ ((unused)),
	      const char *file_name __attribute__ ((unused)),
	      const char *debuglink __attribute__ ((unused)),
	      GElf_Word crc __attribute__ ((unused)),
	      char **debug_name __attribute__ ((unused)))
{
  return -1;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  struct target t;
  if (size < sizeof t.trailer)
    return 0;
  size -= sizeof t.trailer;
  memcpy (&t.trailer, data + size, sizeof t.trailer);
  const int flags = t.trailer.flags;

  static const Dwfl_Callbacks callbacks
      = { .find_elf = find_elf, .find_debuginfo = no_debuginfo };
  const Dwfl_Tracker_Options options
      = { .size = sizeof options,
	  .flags = DWFL_TRACKER_OTHER_MACHINE,
	  .max_rules = flags & FEW_RULES ? 1 : 0 };
  Dwfl_Process_Tracker *tracker = dwfl_process_tracker_begin (&callbacks);
  CHECK (dwfl_process_tracker_configure (tracker, &options) == 0);
  file_fd = memfd_create ("fuzz", 0);
  write_file (&t, file_fd, data, size);

  if (flags & CLASSIC)
    {
      t.dwfl = dwfl_begin_with_tracker (tracker);
      CHECK (dwfl_report_module (t.dwfl, "/fuzz", BASE, t.code.end) != NULL);
      CHECK (dwfl_report_end (t.dwfl, NULL, NULL) == 0);
    }
  else
    {
      const Dwfl_Mapping jit = { .size = sizeof jit,
				 .flags = DWFL_MAPPING_EXEC,
				 .start = JIT,
				 .end = JIT + 0x2000 };
      t.code.flags |= DWFL_MAPPING_FD;
      t.code.fd = file_fd;
      CHECK (dwfl_process_tracker_report_mmap (tracker, 1, &t.code) == 0);
      if (flags & JIT_CODE)
	CHECK (dwfl_process_tracker_report_mmap (tracker, 1, &jit) == 0);
      t.dwfl = dwfl_of (tracker, 1);
    }

  unwind (&t, 0, true);
  if (flags & TRUNCATE)
    CHECK (ftruncate (file_fd, 0) == 0);
  for (size_t from = 1; from < 5; from++)
    unwind (&t, from, !(flags & TRUNCATE));

  dwfl_process_tracker_end (tracker);
  close (file_fd);
  return 0;
}
