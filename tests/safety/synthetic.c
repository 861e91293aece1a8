/* Libraries and samples that are made up, so that every answer is known.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"
#include <dirent.h>
#include <dwarf.h>
#include <endian.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#define FRAME_WORDS(variant) (2 + (variant) % 13)

enum
{
  NOTE = 1,
  TEXT,
  EH_FRAME,
  SYMTAB,
  STRTAB,
  DEBUGLINK,
  NAMES,
  SECTIONS
};

struct writer
{
  unsigned char *bytes;
  size_t at;
  size_t align;
  size_t start[SECTIONS], end[SECTIONS];
};

static void
put (struct writer *w, uint64_t value, size_t size)
{
  value = htole64 (value);
  memcpy (w->bytes + w->at, &value, size);
  w->at += size;
}

static void
put_bytes (struct writer *w, const void *bytes, size_t size)
{
  memcpy (w->bytes + w->at, bytes, size);
  w->at += size;
}

/* End the section before INDEX, and begin that one.  */
static void
section (struct writer *w, int index)
{
  w->end[index - 1] = w->at;
  w->at = (w->at + w->align - 1) & -w->align;
  if (index < SECTIONS)
    w->start[index] = w->at;
}

static void
put_cfi (struct writer *w, const struct library *library)
{
  static const unsigned char initial[]
      = { DW_CFA_def_cfa, 7, 8, DW_CFA_offset | 16, 1 };
  put (w, 20, 4);
  put (w, 0, 4);
  put (w, 1, 1);
  put_bytes (w, library->signal_frame ? "zRS" : "zR",
	     3 + library->signal_frame);
  put (w, 1, 1);    /* Code alignment.  */
  put (w, 0x78, 1); /* Data alignment, -8.  */
  put (w,
       library->machine == EM_AARCH64 ? 30
       : library->machine == EM_386   ? 8
				      : 16,
       1);
  put (w, 1, 1);
  put (w, DW_EH_PE_udata4, 1);
  put_bytes (w, initial, sizeof initial);
  w->at = w->start[EH_FRAME] + 24;

  const unsigned char own[]
      = { DW_CFA_def_cfa_offset, 8 * FRAME_WORDS (library->variant) };
  size_t size = library->cfi != NULL ? library->cfi_size : sizeof own;
  put (w, 13 + size, 4);
  put (w, 28, 4);
  put (w, TEXT_OFFSET, 4);
  /* Code that is given has no CFI in its second half.  */
  put (w, library->code != NULL ? TEXT_SIZE / 2 : TEXT_SIZE, 4);
  put (w, 0, 1);
  put_bytes (w, library->cfi ?: own, size);
  put (w, 0, 4);
}

static void
put_section_headers (struct writer *w, const char *names, bool debuglink)
{
  static const GElf_Word types[SECTIONS]
      = { SHT_NULL,   SHT_NOTE,	  SHT_PROGBITS, SHT_PROGBITS,
	  SHT_SYMTAB, SHT_STRTAB, SHT_PROGBITS, SHT_STRTAB };
  w->at += sizeof (Elf64_Shdr);
  const char *name = names;
  for (int i = 1; i < SECTIONS; i++)
    {
      /* A library with a debug link has only dynamic symbols.  */
      name += strlen (name) + 1;
      put (w, i == DEBUGLINK && !debuglink ? 0 : name - names, 4);
      put (w, i == SYMTAB && debuglink ? SHT_DYNSYM : types[i], 4);
      put (w, i <= EH_FRAME ? SHF_ALLOC : 0, 8);
      put (w, i <= EH_FRAME ? w->start[i] : 0, 8);
      put (w, w->start[i], 8);
      put (w, w->end[i] - w->start[i], 8);
      put (w, i == SYMTAB ? STRTAB : 0, 4);
      put (w, i == SYMTAB, 4);
      put (w, 4, 8);
      put (w, i == SYMTAB ? sizeof (Elf64_Sym) : 0, 8);
    }
}

static void
put_segment (struct writer *w, GElf_Word flags, size_t start, size_t end)
{
  put (w, PT_LOAD, 4);
  put (w, flags, 4);
  for (int i = 0; i < 5; i++)
    put (w, i < 3 ? start : end - start, 8);
  put (w, 0x1000, 8);
}

static void
put_headers (struct writer *w, GElf_Half machine, size_t shoff)
{
  w->at = 0;
  put_bytes (w, ELFMAG "\2\1\1", SELFMAG + 3);
  w->at = EI_NIDENT;
  put (w, ET_DYN, 2);
  put (w, machine, 2);
  put (w, EV_CURRENT, 4);
  put (w, 0, 8);
  put (w, sizeof (Elf64_Ehdr), 8);
  put (w, shoff, 8);
  put (w, 0, 4);
  put (w, sizeof (Elf64_Ehdr), 2);
  put (w, sizeof (Elf64_Phdr), 2);
  put (w, 2, 2);
  put (w, sizeof (Elf64_Shdr), 2);
  put (w, SECTIONS, 2);
  put (w, NAMES, 2);
  put_segment (w, PF_R, 0, TEXT_OFFSET);
  put_segment (w, PF_R | PF_X, TEXT_OFFSET, TEXT_OFFSET + TEXT_SIZE);
}

unsigned char *
library_bytes (const struct library *library, size_t *size)
{
  static const char names[] = "\0.note\0.text\0.eh_frame\0.symtab\0.strtab"
			      "\0.gnu_debuglink\0.shstrtab";
  struct writer w = { .at = 256, .align = 8 };
  w.bytes = calloc (1, library->cfi_size + (library->large ? 320 : 32) * 1024);
  CHECK (w.bytes != NULL && library->code_size <= TEXT_SIZE);

  section (&w, NOTE);
  put (&w, sizeof "GNU", 4);
  put (&w, 8, 4);
  put (&w, library->no_build_id ? 0 : NT_GNU_BUILD_ID, 4);
  put_bytes (&w, "GNU", sizeof "GNU");
  put (&w, library->no_build_id ? 0 : 0x5afe00000000 + library->variant, 8);

  w.align = TEXT_OFFSET;
  section (&w, TEXT);
  memset (w.bytes + w.at, 0xcc, TEXT_SIZE);
  if (library->code != NULL)
    memcpy (w.bytes + w.at + (TEXT_SIZE - library->code_size) / 8 * 4,
	    library->code, library->code_size);
  w.at += TEXT_SIZE;

  w.align = library->large ? 0x8000 : 8;
  section (&w, EH_FRAME);
  put_cfi (&w, library);

  section (&w, SYMTAB);
  w.at += sizeof (Elf64_Sym);
  put (&w, 1, 4);
  put (&w, GELF_ST_INFO (STB_GLOBAL, STT_FUNC), 2);
  put (&w, TEXT, 2);
  put (&w, TEXT_OFFSET, 8);
  put (&w, TEXT_SIZE, 8);

  section (&w, STRTAB);
  sprintf ((char *) w.bytes + w.at + 1, "f%u", library->variant);
  w.at += 16;

  section (&w, DEBUGLINK);
  if (library->debuglink != NULL)
    put_bytes (&w, library->debuglink, strlen (library->debuglink));
  w.at = (w.at + 8) & -(size_t) 4;

  section (&w, NAMES);
  put_bytes (&w, names, sizeof names);

  section (&w, SECTIONS);
  size_t shoff = w.at;
  put_section_headers (&w, names, library->debuglink != NULL);
  *size = w.at;
  put_headers (&w, library->machine ?: EM_X86_64, shoff);
  return w.bytes;
}

ino_t
write_library (const char *path, const struct library *library)
{
  size_t size;
  unsigned char *bytes = library_bytes (library, &size);
  struct stat st;
  int fd = open (path, O_WRONLY | O_CREAT, 0644);
  CHECK (fd >= 0 && write (fd, bytes, size) == (ssize_t) size);
  CHECK (ftruncate (fd, size) == 0 && fstat (fd, &st) == 0 && close (fd) == 0);
  free (bytes);
  return st.st_ino;
}

char *
path_here (const char *name, unsigned int number)
{
  char *path, *here = getcwd (NULL, 0);
  CHECK (here != NULL && asprintf (&path, "%s/%s-%u", here, name, number) > 0);
  free (here);
  return path;
}

Dwfl_Mapping
library_mapping (const char *path, Dwarf_Addr base)
{
  struct stat st;
  if (stat (path, &st) != 0)
    st = (struct stat){ .st_ino = 0 };
  return (Dwfl_Mapping){ .size = sizeof (Dwfl_Mapping),
			 .flags = DWFL_MAPPING_EXEC,
			 .start = base + TEXT_OFFSET,
			 .end = base + TEXT_OFFSET + TEXT_SIZE,
			 .offset = TEXT_OFFSET,
			 .name = path,
			 .dev_major = major (st.st_dev),
			 .dev_minor = minor (st.st_dev),
			 .inode = st.st_ino };
}

Dwfl_Perf_Sample
x86_64_sample (const Dwarf_Word regs[3], const void *stack, size_t size)
{
  return (Dwfl_Perf_Sample){ .size = sizeof (Dwfl_Perf_Sample),
			     .stack = stack,
			     .stack_size = size,
			     .regs = regs,
			     .regs_mask = 0x1c0,
			     .n_regs = 3,
			     .abi = 2,
			     .machine = EM_X86_64 };
}

/* The function has called itself once.  Every other word of the stack looks
   like a return address too, so the rule of another variant gives a frame.  */
enum outcome
probe_frames (Dwfl *dwfl, Dwarf_Addr pc, unsigned int variant)
{
  const Dwarf_Addr caller = (pc & -(Dwarf_Addr) 0x100) + 0x10;
  uint64_t stack[2 * FRAME_WORDS (12)];
  for (size_t i = 0; i < sizeof stack / sizeof stack[0]; i++)
    stack[i] = htole64 (caller + 1);
  stack[FRAME_WORDS (variant) - 1] = htole64 (caller);
  stack[2 * FRAME_WORDS (variant) - 1] = 0;

  const Dwarf_Word regs[] = { 0, 0x7ffc0000, pc };
  const Dwfl_Perf_Sample sample = x86_64_sample (regs, stack, sizeof stack);
  Dwarf_Addr pcs[4];
  ssize_t count = dwfl_perf_sample_getpcs (dwfl, &sample, pcs, NULL, 4);
  if (dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_COMPLETE)
    return count == 2 && pcs[0] == pc && pcs[1] == caller ? RIGHT : WRONG;
  bool sound = (count <= 2 && (count < 1 || pcs[0] == pc)
		&& (count < 2 || pcs[1] == caller));
  return sound && dwfl_errno () != 0 ? ABSENT : WRONG;
}

enum outcome
probe_name (Dwfl *dwfl, Dwarf_Addr pc, unsigned int variant)
{
  char expected[16];
  sprintf (expected, "f%u", variant);
  Dwfl_Mapping_Info info = { .size = sizeof info };
  if (dwfl_mapping_info (dwfl, pc, &info) != 0 || info.start > pc
      || info.module == NULL)
    return ABSENT;

  /* Asking for the Elf as well makes libdwfl read its headers.  */
  GElf_Off offset;
  GElf_Sym sym;
  Elf *elf;
  const char *name = dwfl_module_addrfunction (info.module, pc, &offset);
  const char *again = dwfl_module_addrinfo (info.module, pc, &offset, &sym,
					    NULL, &elf, NULL);
  if ((name != NULL && strcmp (name, expected) != 0)
      || (again != NULL && strcmp (again, expected) != 0))
    return WRONG;
  return name != NULL && again != NULL ? RIGHT : ABSENT;
}

bool
probe (Dwfl *dwfl, Dwarf_Addr pc, unsigned int variant)
{
  return (dwfl != NULL && probe_frames (dwfl, pc, variant) == RIGHT
	  && probe_name (dwfl, pc, variant) == RIGHT);
}

Dwfl *
load_by_event (Dwfl_Process_Tracker *tracker, pid_t pid, const char *path)
{
  const Dwfl_Mapping mapping = library_mapping (path, LOAD_BASE);
  CHECK (dwfl_process_tracker_report_mmap (tracker, pid, &mapping) == 0);
  return dwfl_of (tracker, pid);
}

Dwfl *
load_as_module (Dwfl *dwfl, const char *path)
{
  CHECK (dwfl != NULL);
  dwfl_report_begin (dwfl);
  CHECK (dwfl_report_module (dwfl, path, LOAD_BASE,
			     LOAD_BASE + TEXT_OFFSET + TEXT_SIZE)
	 != NULL);
  CHECK (dwfl_report_end (dwfl, NULL, NULL) == 0);
  return dwfl;
}

size_t files_not_cached;

int
custom_find_elf (Dwfl_Module *mod, void **userdata, const char *name,
		 Dwarf_Addr base, char **file_name, Elf **elfp)
{
  /* On i386, each system call goes through the vDSO.  */
  if (name[0] == '[')
    return dwfl_process_tracker_find_elf (mod, userdata, name, base, file_name,
					  elfp);

  Dwfl_Process_Tracker *tracker = dwfl_module_gettracker (mod);
  int fd = open (name, O_RDONLY);
  if (fd < 0
      || (dwfl_process_tracker_find_cached_elf (tracker, name, file_name, elfp,
						&fd)
	  == 0))
    return fd;

  *elfp = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  *file_name = strdup (name);
  if (!dwfl_process_tracker_cache_elf (tracker, name, name, *elfp, fd))
    __atomic_add_fetch (&files_not_cached, 1, __ATOMIC_RELAXED);
  return fd;
}

size_t
count_descriptors (void)
{
  size_t count = 0;
  DIR *dir = opendir ("/proc/self/fd");
  CHECK (dir != NULL);
  while (readdir (dir) != NULL)
    count++;
  closedir (dir);
  return count;
}
