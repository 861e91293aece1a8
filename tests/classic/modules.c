/* Dwfls whose callbacks can be watched, and the ways to put a file in one.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "ask.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Enough questions for any cache to be worth its making.  */
#define AT_LEAST 200

__thread struct settings settings;

/* A file's contents, given to libdwfl with no descriptor to tell it by.  */
struct image
{
  void *bytes;
  size_t size;
};

static Elf *
image_elf (struct image *image, int fd)
{
  struct stat st;
  REQUIRE (fstat (fd, &st) == 0);
  image->size = st.st_size;
  image->bytes
      = mmap (NULL, image->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
  REQUIRE (image->bytes != MAP_FAILED && close (fd) == 0);
  return elf_memory (image->bytes, image->size);
}

static int
found (int fd, const char *name)
{
  int saved = errno;
  say ("found %s%s\n", name ?: "nothing", fd >= 0 ? ", open" : "");
  errno = saved;
  return fd;
}

static int
find_elf (Dwfl_Module *mod, void **userdata, const char *name, Dwarf_Addr base,
	  char **file, Elf **elf)
{
  say ("find_elf %s %" PRIx64 "\n", name, base);
  int fd;
  if (name[0] == '[')
    fd = dwfl_linux_proc_find_elf (mod, userdata, name, base, file, elf);
  else
    fd = open (*file = strdup (settings.elf_file ?: name), O_RDONLY);
  if (*userdata != NULL)
    {
      *elf = image_elf (*userdata, fd);
      fd = -1;
    }
  return found (fd, *file);
}

static int
find_core_elf (Dwfl_Module *mod, void **userdata, const char *name,
	       Dwarf_Addr base, char **file, Elf **elf)
{
  say ("find_elf %s %" PRIx64 "\n", name, base);
  int fd = dwfl_build_id_find_elf (mod, userdata, name, base, file, elf);
  return found (fd, *file);
}

static int
find_debuginfo (Dwfl_Module *mod, void **userdata, const char *name,
		Dwarf_Addr base, const char *file, const char *link,
		GElf_Word crc, char **debug_file)
{
  say ("find_debuginfo %s %" PRIx64 " %s %s %x\n", name, base, file ?: "-",
       link ?: "-", crc);
  int fd = -1;
  if (settings.debug_file == NULL)
    fd = dwfl_standard_find_debuginfo (mod, userdata, name, base, file, link,
				       crc, debug_file);
  else if (strcmp (settings.debug_file, "none") != 0)
    *debug_file = strdup (settings.debug_file);
  return found (fd, *debug_file);
}

Dwfl *
begin_dwfl (bool for_core)
{
  static const Dwfl_Callbacks callbacks[]
      = { { .find_elf = find_elf,
	    .find_debuginfo = find_debuginfo,
	    .section_address = dwfl_offline_section_address },
	  { .find_elf = find_core_elf, .find_debuginfo = find_debuginfo } };
  Dwfl *dwfl = dwfl_begin (&callbacks[for_core]);
  REQUIRE (dwfl != NULL);
  return dwfl;
}

void
subject_begin (struct subject *subject, const char *path)
{
  say ("file %s\n", path);
  *subject = (struct subject){ .path = path, .dwfl = begin_dwfl (false) };
  subject->mod = dwfl_report_elf (subject->dwfl, path,
				  settings.elf_file ?: path, -1, 0, true);
  REQUIRE (subject->mod != NULL
	   && dwfl_report_end (subject->dwfl, NULL, NULL) == 0);
  dwfl_module_info (subject->mod, NULL, &subject->low, &subject->high, NULL,
		    NULL, NULL, NULL);
  subject->elf = dwfl_module_getelf (subject->mod, &subject->bias);
  REQUIRE (subject->elf != NULL);
  subject_add (subject, subject->low);
}

void
subject_add (struct subject *subject, Dwarf_Addr address)
{
  struct offsets *offsets = &subject->offsets;
  if (offsets->count == offsets->allocated)
    {
      offsets->allocated = 2 * offsets->allocated + 64;
      offsets->at
	  = reallocarray (offsets->at, offsets->allocated, sizeof address);
      REQUIRE (offsets->at != NULL);
    }
  offsets->at[offsets->count++] = address - subject->low;
}

void
subject_end (struct subject *subject)
{
  dwfl_end (subject->dwfl);
  free (subject->offsets.at);
}

static int
by_value (const void *a, const void *b)
{
  const Dwarf_Addr *x = a, *y = b;
  return (*x > *y) - (*x < *y);
}

static void
sort_unique (struct offsets *offsets)
{
  qsort (offsets->at, offsets->count, sizeof *offsets->at, by_value);
  size_t kept = 1;
  for (size_t i = 1; i < offsets->count; i++)
    if (offsets->at[i] != offsets->at[kept - 1])
      offsets->at[kept++] = offsets->at[i];
  offsets->count = kept;
}

/* The first Dwfl gets the file by dwfl_report_elf, the second as a descriptor
   from find_elf, and the third as an IMAGE from find_elf.  */
static void
report (struct question *question, struct image *image)
{
  const struct subject *subject = question->subject;
  question->dwfl = begin_dwfl (false);
  GElf_Ehdr ehdr;
  REQUIRE (gelf_getehdr (subject->elf, &ehdr) != NULL);
  Dwarf_Addr shift = 0x10000000 * (1 + question->round);
  if (question->round == 0 || ehdr.e_type == ET_REL)
    question->mod = dwfl_report_elf (question->dwfl, subject->path,
				     settings.elf_file ?: subject->path, -1,
				     shift, true);
  else
    question->mod
	= dwfl_report_module (question->dwfl, subject->path,
			      subject->low + shift, subject->high + shift);
  REQUIRE (question->mod != NULL
	   && dwfl_report_end (question->dwfl, NULL, NULL) == 0);
  void **userdata;
  dwfl_module_info (question->mod, &userdata, &question->low, NULL, NULL, NULL,
		    NULL, NULL);
  if (question->round == 2)
    *userdata = image;
  say ("dwfl at %" PRIx64 "\n", question->low);
}

void
subject_ask (struct subject *subject, void (*ask) (const struct question *))
{
  struct offsets *offsets = &subject->offsets;
  sort_unique (offsets);
  for (int round = 0; round < DWFLS; round++)
    {
      struct question question = { .subject = subject, .round = round };
      struct image image = { .bytes = NULL };

      /* With no limit, the first Dwfl is asked for every offset.  */
      size_t count
	  = settings.limit ?: MAX (AT_LEAST, offsets->count / (round ? 8 : 1));
      for (; question.n < count; question.n++)
	{
	  question.first = question.n == 0 || (settings.brief && round == 0);
	  if (question.first)
	    {
	      dwfl_end (question.dwfl);
	      report (&question, &image);
	    }
	  uint64_t i = (count >= offsets->count
			    ? question.n
			    : (uint64_t) question.n * offsets->count / count);
	  question.address
	      = question.low + offsets->at[(i + round) % offsets->count];
	  ask (&question);
	}
      dwfl_end (question.dwfl);
      if (image.bytes != NULL)
	munmap (image.bytes, image.size);
    }
  subject_end (subject);
}
