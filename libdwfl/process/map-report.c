/* Put a reported mapping into the map of its process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/file-download.h"
#include "files/mapping-file.h"
#include "files/vdso.h"
#include "process/map-report.h"

/* The smallest page size of any machine.  */
#define PAGE 4096
#define HUGE_PAGE (2 << 20)

/* Set the bias of MAPPING, whose file was found, if it maps a segment that
   has FLAGS.  The offset alone does not tell: linkers that pack segments put
   several in one page of the file, each at its own distance from its address.
   So take the one that agrees with the file's other mappings, or failing that
   the one that fits best.  */
static bool
choose_bias (const struct dwfl_tracked *tracked, struct dwfl_mapping *mapping,
	     GElf_Word flags)
{
  const struct dwfl_shared_file *file = mapping->file;
  Dwarf_Off offset = mapping->offset;
  Dwarf_Off end = offset + (mapping->end - mapping->start);

  int best = 0;
  for (const GElf_Phdr *p = file->loads; p < file->loads + file->nloads; p++)
    {
      Dwarf_Off load_start = p->p_offset & -(Dwarf_Off) PAGE;
      Dwarf_Off load_end
	  = (p->p_offset + p->p_filesz + PAGE - 1) & -(Dwarf_Off) PAGE;
      if ((p->p_flags & flags) != flags || p->p_filesz == 0
	  || load_start >= end || load_end <= offset)
	continue;

      Dwarf_Addr bias = mapping->start - offset - (p->p_vaddr - p->p_offset);
      bool agrees = (file->ehdr.e_type == ET_EXEC
			 ? bias == 0
			 : __libdwfl_map_module (tracked, file, bias) != NULL);
      int score
	  = 1 + 4 * agrees + 2 * (load_start == offset) + (load_end == end);
      if (score > best)
	{
	  best = score;
	  mapping->bias = bias;
	}
    }
  return best > 0;
}

/* Whether NAME is that of memory with no file behind it.  */
static bool
anonymous (const char *name)
{
  return (name == NULL || (name[0] != '/' && strcmp (name, VDSO_NAME) != 0)
	  || startswith (name, "//anon") || startswith (name, "/dev/zero")
	  || startswith (name, "/anon_hugepage")
	  || startswith (name, "/SYSV"));
}

/* Whether FILE is a program, which unlike a library is never unloaded.  */
static bool
is_program (const struct dwfl_shared_file *file)
{
  return file != NULL && !file->missing
	 && (file->ehdr.e_type == ET_EXEC || file->has_interpreter);
}

/* To get huge pages, a program may move its own code to anonymous memory at
   the same address.  If MAPPING is that, give it the file that is mapped
   beside it.  What is smaller than such a page must be other code.  */
static void
find_moved_text (const struct dwfl_tracked *tracked,
		 struct dwfl_mapping *mapping)
{
  const struct dwfl_mapping *near = map_find (tracked, mapping->start - 1);
  if (near == NULL || !is_program (near->file))
    near = map_find (tracked, mapping->end);
  if (near == NULL || !is_program (near->file)
      || mapping->end - mapping->start < HUGE_PAGE)
    return;

  const GElf_Phdr *text
      = shared_file_load (near->file, mapping->start - near->bias, PF_X);
  if (text != NULL
      && mapping->end - near->bias < text->p_vaddr + text->p_filesz + PAGE)
    {
      mapping->file = __libdwfl_file_ref (near->file);
      mapping->bias = near->bias;
      mapping->offset
	  = mapping->start - near->bias - text->p_vaddr + text->p_offset;
      mapping->inode = near->inode;
    }
}

/* Return the thread under which /proc shows TRACKED's process, or 0.  It shows
   nothing under the PID once that thread has exited.  */
static pid_t
live_task (const struct dwfl_tracked *tracked)
{
  const struct thread_set *threads = &tracked->threads;
  pid_t pid = live_pid (tracked->dwfl);
  return pid > 0 && threads->leader_gone && threads->count > 0
	     ? threads->tids[0]
	     : pid;
}

Dwfl_Error internal_function
__libdwfl_map_report (struct dwfl_tracked *tracked, const Dwfl_Mapping *report)
{
  bool exec = report->flags & DWFL_MAPPING_EXEC;
  if (!exec && !(report->flags & DWFL_MAPPING_MAYBE_EXEC))
    return __libdwfl_map_remove (tracked, report->start, report->end);

  struct dwfl_mapping mapping = { .start = report->start,
				  .end = report->end,
				  .offset = report->offset,
				  .inode = report->inode };
  Dwfl_Error error = DWFL_E_NOERROR;
  bool code;
  if (anonymous (report->name) && report->path == NULL
      && !(report->flags & DWFL_MAPPING_FD))
    code = exec || report->name == NULL || report->name[0] != '[';
  else
    {
      error = __libdwfl_mapping_file (tracked->dwfl, live_task (tracked),
				      report, &mapping.file);
      code = exec || mapping.file != NULL;
    }

  /* Where there is no segment, whatever runs is not the file's own code.  */
  struct dwfl_shared_file *file = mapping.file;
  if (file != NULL)
    mapping.offset -= file->contents.image.start;
  if (file != NULL && !file->missing && !choose_bias (tracked, &mapping, PF_X)
      && !(exec && choose_bias (tracked, &mapping, 0)))
    {
      mapping.file = NULL;
      code = exec;
    }

  /* No loader shares its mappings, but a JIT compiler that writes through one
     view and runs another has to.  */
  if (file != NULL && file->missing && (report->flags & DWFL_MAPPING_SHARED)
      && report->build_id_len == 0)
    mapping.file = NULL;
  else if (file == NULL && exec)
    {
      find_moved_text (tracked, &mapping);
      file = mapping.file;
    }

  if (error == DWFL_E_NOERROR && code)
    error = __libdwfl_map_add (tracked, &mapping);
  else
    {
      Dwfl_Error removal
	  = __libdwfl_map_remove (tracked, report->start, report->end);
      error = error ?: removal;
    }
  __libdwfl_file_unref (file);
  return error;
}

Dwfl_Error internal_function
__libdwfl_map_fetch (struct dwfl_tracked *tracked,
		     const struct dwfl_mapping *missing)
{
  struct dwfl_mapping mapping = *missing;
  struct dwfl_shared_file *file = mapping.file;
  if (file == NULL
      || !tracker_flag (tracked_common (tracked), DWFL_TRACKER_DEBUGINFOD))
    return DWFL_E_NOERROR;

  Dwfl_Error error
      = __libdwfl_download_missing (file, tracked->dwfl, &mapping.file);
  if (mapping.file == NULL || !choose_bias (tracked, &mapping, PF_X))
    return error;
  return __libdwfl_map_add (tracked, &mapping);
}
