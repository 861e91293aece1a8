/* What the rest of libdwfl calls in the tracker.  libdwflP.h includes this.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef TRACKER_HOOKS_H
#define TRACKER_HOOKS_H 1

/* Do as dwfl_begin, but in a zeroed block of SIZE bytes, and without the call
   of elf_version, which writes to a global.  */
extern Dwfl *__libdwfl_begin (const Dwfl_Callbacks *callbacks, size_t size)
    internal_function;

/* Take DWFL, which is being ended, from its tracker.  */
extern void __libdwfl_untrack (Dwfl *dwfl) internal_function;

/* In a tracked Dwfl, make the find_elf callback for MOD.  Only a lack of
   memory or descriptors is an error, after which MOD may try again.  */
extern Dwfl_Error __libdwfl_module_find_elf (Dwfl_Module *mod)
    internal_function;
extern bool __libdwfl_module_may_retry (Dwfl_Module *mod) internal_function;

/* Release the shared file and the cached tables of MOD, which is being freed.
 */
extern void __libdwfl_module_unbind (Dwfl_Module *mod) internal_function;

/* If MOD is that of a symbol index, make all of its file safe to read.
   Returns false with MOD->symerr set if that fails.  */
extern bool __libdwfl_copy_for_dynsym (Dwfl_Module *mod) internal_function;

/* Answer as __libdwfl_addrsym does, with the result in *NAMEP, from an index
   of MOD's symbols.  Returns false if there is none for that.  */
extern bool __libdwfl_shared_addrsym (Dwfl_Module *mod, GElf_Addr addr,
				      const char **namep, GElf_Off *off,
				      GElf_Sym *sym, GElf_Word *shndxp,
				      Elf **elfp, Dwarf_Addr *biasp,
				      bool adjust_st_value) internal_function;

/* For a tracked DWFL: enter the dwfltab, leave it, get the PID or 0, and, if
   it is known what is mapped at ADDR, get its module or NULL.  */
extern Dwfl_Error __libdwfl_tracked_attach (Dwfl *dwfl, pid_t pid)
    internal_function;
extern void __libdwfl_tracked_leave (Dwfl *dwfl) internal_function;
extern pid_t __libdwfl_tracked_pid (Dwfl *dwfl) internal_function;
extern bool __libdwfl_mapped_module (Dwfl *dwfl, Dwarf_Addr addr,
				     Dwfl_Module **modp) internal_function;

/* Note that the caller has reported MOD, of a tracked Dwfl.  */
extern void __libdwfl_tracked_reported (Dwfl_Module *mod) internal_function;

/* Take MOD, which is being freed, out of its tracked Dwfl.  */
extern void __libdwfl_module_unmap (Dwfl_Module *mod) internal_function;

/* The frames of a perf sample have these callbacks, and get their registers
   from this function, which is like dwfl_frame_reg.  */
extern const Dwfl_Thread_Callbacks __libdwfl_sample_callbacks attribute_hidden;
extern int __libdwfl_sample_frame_reg (Dwfl_Frame *frame, unsigned int regno,
				       Dwarf_Word *val) internal_function;

/* Do __libdwfl_frame_unwind's job in a tracked Dwfl, or return false.  Then
 *HAS_CFI is cleared if there is surely no CFI to be found.  */
extern bool __libdwfl_tracked_unwind (Dwfl_Frame *frame, bool *has_cfi)
    internal_function;

/* Return a cached form of the row for PC in CFI, one of MOD's, if FRAME can be
   unwound by that, and otherwise NULL.  */
extern const struct dwfl_rule *
__libdwfl_cached_rule (const Dwfl_Frame *frame, Dwfl_Module *mod,
		       Dwarf_CFI *cfi, Dwarf_Addr pc) internal_function;

/* Likewise, where the row is from .eh_frame and has been used before.  */
extern const struct dwfl_rule *__libdwfl_known_rule (const Dwfl_Frame *frame)
    internal_function;

/* Fill in the new FRAME->unwound by such a RULE, just as handle_cfi would.  */
extern void __libdwfl_cached_step (Dwfl_Frame *frame,
				   const struct dwfl_rule *rule)
    internal_function;

/* Turn FRAME, which is no longer needed, into its caller if that can be done
   by a known rule.  */
extern bool __libdwfl_become_caller (Dwfl_Frame *frame) internal_function;

/* Set COUNT registers of FRAME at once, or return false.  */
extern bool __libdwfl_set_registers (Dwfl_Frame *frame, int first,
				     unsigned int count,
				     const Dwarf_Word *regs) internal_function;

/* Note that DWFL's table of segments has been made anew.  */
extern void __libdwfl_segments_made (Dwfl *dwfl) internal_function;

/* Do as dwarf_begin_elf for ELF, one of MOD's, which is open as FD.  Sections
   that another module has decompressed are shared with that.  */
extern Dwarf *__libdwfl_begin_dwarf (Dwfl_Module *mod, Elf *elf, int fd)
    internal_function;

/* Before MOD ends its Elfs, leave those sections to any that will live on.  */
extern void __libdwfl_keep_used_sections (Dwfl_Module *mod) internal_function;

/* Take over the main Elf of MOD, which is being freed, if it is worth keeping.
   Give it out again for a descriptor FD of the same file, or return NULL.  */
extern void __libdwfl_keep_idle_elf (Dwfl_Module *mod) internal_function;
extern Elf *__libdwfl_take_idle_elf (int fd) internal_function;

/* The part of a core file that was last read.  It starts zeroed.  */
struct core_window
{
  Dwarf_Addr start, end;
  const char *bytes;
  GElf_Addr segment_align; /* That of the Dwfl at the time.  */
};

/* Read the word at ADDR as core_memory_read does, or leave it to that by
   returning false.  */
extern bool __libdwfl_cached_core_read (Dwfl *dwfl, Elf *core,
					struct core_window *window,
					Dwarf_Addr addr, Dwarf_Word *result)
    internal_function;

#endif /* tracker-hooks.h */
