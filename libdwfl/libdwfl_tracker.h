/* Interfaces for tracking processes and unwinding their perf samples.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

/* That includes this file in turn, where it has C linkage.  */
#include "libdwfl.h"

#ifndef _LIBDWFL_TRACKER_H
# define _LIBDWFL_TRACKER_H 1

/* Tracking many processes.

   A profiler sees the same few files in many processes.  The Dwfls of one
   Dwfl_Process_Tracker share those files, with the unwind rules and symbol
   index derived from them.  Such a "tracked" Dwfl describes a user process,
   and is filled either by the dwfl_process_tracker_report_* calls or by
   dwfl_linux_proc_report and dwfl_report_module.

   The calls on a tracker are safe from any thread, but only one thread at a
   time may work on one process, by its PID or by its Dwfl.  A tracker holds
   no file descriptor, and never keeps, closes or frees a caller's
   descriptors and strings.

   As elsewhere in libdwfl, a null tracker, Dwfl, module or stitcher stands for
   an earlier failure: the call fails, and leaves dwfl_errno as it is.

   A structure that starts with SIZE may grow.  Zero its members, and set SIZE
   to its sizeof.  Padding is never read, and no member will be added in it.  A
   SIZE too small for the members that a call cannot do without is an error. */

/* Defined if the calls below exist.  It matches the latest of their symbol
   versions.  */
# define DWFL_PROCESS_TRACKER 2

typedef struct Dwfl_Process_Tracker Dwfl_Process_Tracker;

/* Start a tracker, all of whose Dwfls use CALLBACKS, which must stay valid.
   Returns NULL on error.  */
extern Dwfl_Process_Tracker *
dwfl_process_tracker_begin (const Dwfl_Callbacks *callbacks)
    __nonnull_attribute__ (1);

/* End TRACKER, which may be NULL, and all of its Dwfls that remain.  */
extern void dwfl_process_tracker_end (Dwfl_Process_Tracker *tracker);

/* Like dwfl_begin, for a tracked Dwfl.  dwfl_end may end it at any time;
   its files then stay cached.  */
extern Dwfl *dwfl_begin_with_tracker (Dwfl_Process_Tracker *tracker);

/* Return the tracker of MOD's Dwfl, or NULL if that has none.  */
extern Dwfl_Process_Tracker *dwfl_module_gettracker (Dwfl_Module *mod);

/* Values for Dwfl_Tracker_Options.flags.  */
enum
{
  /* Read /proc/PID/maps only in dwfl_process_tracker_report_proc, not at
     the first sight of a process.  */
  DWFL_TRACKER_NO_AUTO_MAPS = 1 << 0,
  /* The events come from a saved recording: their PIDs mean nothing in
     /proc.  Implies DWFL_TRACKER_NO_AUTO_MAPS.  */
  DWFL_TRACKER_REPLAY = 1 << 1,
  /* The recording is from another machine, so a file at a recorded path needs
     the build ID, or the very device, inode and generation.  Implies
     DWFL_TRACKER_REPLAY and DWFL_TRACKER_OTHER_KERNEL.  */
  DWFL_TRACKER_OTHER_MACHINE = 1 << 2,
  /* The recording is from another kernel, so our vDSO is not its vDSO.  */
  DWFL_TRACKER_OTHER_KERNEL = 1 << 3,
  /* Let unwinding ask the servers in DEBUGINFOD_URLS for missing files and
     debug files, once for each, and block.  Naming asks even without this.  */
  DWFL_TRACKER_DEBUGINFOD = 1 << 4,
};

/* Zero or NULL selects the default of each member.  */
typedef struct
{
  size_t size;
  uint64_t flags;

  /* More places for the files of reported mappings: under a root, by base
     name in colon-separated directories, and in a build ID cache as perf
     keeps it (~/.debug).  A build ID, where known, must match.  */
  const char *sysroot;
  const char *search_path;
  const char *build_id_cache;

  /* How many files that no process maps stay cached (256), and how many
     bytes they may hold (32 MiB).  */
  size_t max_idle_files;
  size_t max_idle_bytes;

  /* How many addresses of a file have their unwind rule cached (1048576),
     besides at most as many ranges.  Others are compiled at each use.  */
  size_t max_rules;

  /* The most processes (1048576) and executable mappings in one process
     (262144).  Reporting more is an error.  */
  size_t max_processes;
  size_t max_mappings;
} Dwfl_Tracker_Options;

/* Replace TRACKER's options with a copy of OPTIONS.  No other thread may be
   using TRACKER.  Returns 0, or -1 on error.  */
extern int dwfl_process_tracker_configure (Dwfl_Process_Tracker *tracker,
					   const Dwfl_Tracker_Options *options)
    __nonnull_attribute__ (2);

/* Get the file with this build ID, which is mapped as NAME, or if DEBUG its
   debug file.  Return a descriptor for the library to check and close, or -1.
   This runs under the file's lock, and must not call libdwfl.  */
typedef int Dwfl_Downloader (const char *name, const unsigned char *build_id,
			     size_t build_id_len, bool debug, void *arg);

/* Where TRACKER would ask the debuginfod servers for a file that their cache
   lacks, have it call DOWNLOADER with ARG, unless that is NULL.  No other
   thread may be using TRACKER.  Returns 0, or -1 on error.  */
extern int dwfl_process_tracker_set_downloader (Dwfl_Process_Tracker *tracker,
						Dwfl_Downloader *downloader,
						void *arg);

typedef struct
{
  size_t size;
  uint64_t processes;	 /* Tracked Dwfls now.  */
  uint64_t files;	 /* Files cached now, missing ones too.  */
  uint64_t idle_files;	 /* Those of them that nothing maps.  */
  uint64_t files_opened; /* This and the rest are totals.  */
  uint64_t files_evicted;
  uint64_t file_hits; /* Requests met by a cached file.  */
  uint64_t rules_compiled;
  uint64_t maps_read; /* Reads of /proc/PID/maps.  */
} Dwfl_Tracker_Counters;

/* Fill in COUNTERS, up to its size.  Returns 0, or -1 on error.  */
extern int dwfl_process_tracker_counters (Dwfl_Process_Tracker *tracker,
					  Dwfl_Tracker_Counters *counters)
    __nonnull_attribute__ (2);

/* A find_elf callback that shares files through the module's tracker.  It
   knows a file by the module's name and by the device, inode, size and
   modification time of what it opens, which is under /proc/PID/root if the
   PID is known.  That must have the module's build ID, if one was reported,
   or else the inode that dwfl_linux_proc_report saw.  Modules get the same
   Elf, except where reading would change it (compressed sections, no section
   headers, ET_REL).  On an untracked Dwfl it is dwfl_linux_proc_find_elf.  */
extern int dwfl_process_tracker_find_elf (Dwfl_Module *mod, void **userdata,
					  const char *module_name,
					  Dwarf_Addr base, char **file_name,
					  Elf **elfp);

/* For a custom find_elf: look for a cached file.  It is identified by *FDP
   if that is 0 or more, else by the path *FILE_NAME if that is not NULL,
   else by the path MODULE_NAME.  FILE_NAME and FDP may be NULL.  Returns 1
   on a miss and -1 on error.  On a hit, returns 0 and stores in *ELFP a
   reference that is the caller's to end and that needs no descriptor; a
   null *FILE_NAME is set to a malloc'd copy of the cached file's name.  */
extern int dwfl_process_tracker_find_cached_elf (Dwfl_Process_Tracker *tracker,
						 const char *module_name,
						 char **file_name, Elf **elfp,
						 int *fdp)
    __nonnull_attribute__ (2, 4);

/* For a custom find_elf: cache ELF, which was just opened for reading from
   FD, or from FILE_NAME if FD is -1.  The caller keeps its reference, and
   ELF no longer needs FD.  Returns false on error.  */
extern bool dwfl_process_tracker_cache_elf (Dwfl_Process_Tracker *tracker,
					    const char *module_name,
					    const char *file_name, Elf *elf,
					    int fd) __nonnull_attribute__ (2);

/* Return the name that a profile should show for ADDRESS in MOD, or NULL.
   It is dwfl_module_addrname's, except that in a tracked Dwfl a PLT entry
   is named FUNCTION@plt, a symbol with no size names only code that it
   reaches, and stripped Go code has names.  It lives as long as MOD.  */
extern const char *dwfl_module_addrfunction (Dwfl_Module *mod,
					     GElf_Addr address,
					     GElf_Off *offset)
    __nonnull_attribute__ (3);

/* Store in *START where the function at ADDRESS in MOD, of a tracked Dwfl,
   starts by its .eh_frame.  That is an address in the file, without the bias,
   and tells functions apart that have no symbols.  Returns 1 if there is no
   such function, 0 on success and -1 on error.  */
extern int dwfl_module_addrstart (Dwfl_Module *mod, GElf_Addr address,
				  GElf_Addr *start) __nonnull_attribute__ (3);

typedef struct
{
  const char *function; /* Mangled if DWARF has that; may be NULL.  */
  const char *file;	/* NULL if unknown.  */
  int line;		/* 0 if unknown.  */
} Dwfl_Source_Frame;

/* Describe the calls that are active at ADDRESS in MOD, of a tracked Dwfl,
   innermost first: the inlined ones, and last the function that holds them.
   The first has the line of ADDRESS, and each other one that of its call.
   Stores up to MAX in FRAMES and returns how many there are, which is 0
   without DWARF, or -1 on error.  The strings live as long as MOD.

   DWARF is read once for a file, not for each module.  Unlike the rest of
   libdw, this fails when memory runs out, and can then be called again.  */
extern ssize_t dwfl_module_addrinlines (Dwfl_Module *mod, GElf_Addr address,
					Dwfl_Source_Frame *frames, size_t max);

/* The same, but a function that has no mangled name, as GCC leaves those with
   internal linkage, is named with its namespaces and classes.  */
extern ssize_t dwfl_module_addrinlines_scoped (Dwfl_Module *mod,
					       GElf_Addr address,
					       Dwfl_Source_Frame *frames,
					       size_t max);

/* Return the Dwfl of process PID.  A tracked Dwfl gets its PID from an
   event below, from dwfl_attach_state, from its first sample, or by being
   returned by CREATE.  That is called, with no lock held, if PID has no
   Dwfl and CREATE is not NULL; it should use dwfl_begin_with_tracker.
   Returns NULL with dwfl_errno set if there is still none.  */
extern Dwfl *dwfl_process_tracker_find_pid (
    Dwfl_Process_Tracker *tracker, pid_t pid,
    Dwfl *(*create) (Dwfl_Process_Tracker *, pid_t, void *), void *arg);

/* Values for Dwfl_Mapping.flags.  */
enum
{
  /* The mapping is executable.  Others only replace what they overlap.  */
  DWFL_MAPPING_EXEC = 1 << 0,
  /* The source does not give permissions, as in a Sysprof stream.  The
     mapping counts as executable unless its file shows otherwise.  */
  DWFL_MAPPING_MAYBE_EXEC = 1 << 1,
  /* FD is open on the mapped file.  */
  DWFL_MAPPING_FD = 1 << 2,
  /* BUILD_ID was read from the path NAME afterwards, as for the header of
     perf.data, and is ignored where INODE shows it to be another file's.  */
  DWFL_MAPPING_LATE_BUILD_ID = 1 << 3,
  /* FD was opened in the hope that it is the mapped file, and is checked and
     used only if that cannot be found through the process any more.  */
  DWFL_MAPPING_SPARE_FD = 1 << 4,
  /* It is MAP_SHARED.  If its file is not found, it holds generated code.  */
  DWFL_MAPPING_SHARED = 1 << 5,
};

/* One mapping, as in a PERF_RECORD_MMAP2 or a line of /proc/PID/maps.  */
typedef struct
{
  size_t size;
  uint64_t flags;
  Dwarf_Addr start;
  Dwarf_Addr end;   /* Exclusive.  */
  Dwarf_Off offset; /* Of START in the file.  */
  const char *name; /* A path, "[vdso]", "//anon", NULL...  */

  /* The file's identity; zero if unknown.  A build ID decides.  The rest is
     not asked of a file at PATH or FD, or in the sysroot or search path.  */
  uint32_t dev_major;
  uint32_t dev_minor;
  uint64_t inode;
  uint64_t inode_generation;
  const unsigned char *build_id;
  size_t build_id_len;
  /* In nanoseconds since the epoch, a time no earlier than that of the
     mapping.  A file that may have been written later has to match by build
     ID.  */
  int64_t time;
  /* Likewise for when a late build ID was read.  TIME is the default.  */
  int64_t build_id_time;

  /* Where the caller has found the file, if it has.  */
  const char *path;
  int fd;
} Dwfl_Mapping;

/* These calls keep the map of a process by events, which must come in the
   order in which they happened.  They make its Dwfl if need be, which at
   first sight reads /proc/PID/maps if it can, and return 0, or -1 on error.
   They add and free that Dwfl's modules.

   Report MAPPING in PID, replacing whatever it overlaps.  An executable
   file is opened at once, as the process may soon be gone.  A file that is
   not found is no error: stacks end there with DWFL_STOP_MISSING_FILE.  */
extern int dwfl_process_tracker_report_mmap (Dwfl_Process_Tracker *tracker,
					     pid_t pid,
					     const Dwfl_Mapping *mapping)
    __nonnull_attribute__ (3);

/* Report that PID has unmapped [START, END).  */
extern int dwfl_process_tracker_report_munmap (Dwfl_Process_Tracker *tracker,
					       pid_t pid, Dwarf_Addr start,
					       Dwarf_Addr end);

/* Report that process PARENT has started the task TID in process PID.  If
   PID is PARENT, that is a new thread.  Otherwise PID gets a copy of
   PARENT's map, in place of any that it had; this works on both PIDs.  */
extern int dwfl_process_tracker_report_fork (Dwfl_Process_Tracker *tracker,
					     pid_t parent, pid_t pid,
					     pid_t tid);

/* Report that PID has started another program.  Its map is now empty.  */
extern int dwfl_process_tracker_report_exec (Dwfl_Process_Tracker *tracker,
					     pid_t pid);

/* Report that thread TID of PID has ended, or all of them if TID is 0.  The
   Dwfl is ended with the last thread known.  An unknown PID is no error.  */
extern int dwfl_process_tracker_report_exit (Dwfl_Process_Tracker *tracker,
					     pid_t pid, pid_t tid);

/* Replace PID's map and threads with what /proc shows now, as is needed
   after lost events.  If /proc cannot be read, they stay as they were.
   Under DWFL_TRACKER_REPLAY this is an error.  */
extern int dwfl_process_tracker_report_proc (Dwfl_Process_Tracker *tracker,
					     pid_t pid);

/* Make up for missed exit events: end each Dwfl whose process did not exist
   at the previous sweep and still does not.  No other thread may be working
   on a process of TRACKER.  Returns how many were ended, which under
   DWFL_TRACKER_REPLAY is none.  */
extern size_t dwfl_process_tracker_sweep (Dwfl_Process_Tracker *tracker);

/* What a tracked Dwfl knows of an executable mapping.  The pointers are
   valid until the map changes.  */
typedef struct
{
  size_t size;
  Dwarf_Addr start;
  Dwarf_Addr end;
  Dwarf_Off offset;
  const char *name;    /* NULL for anonymous memory.  */
  const char *path;    /* Where the file was found, or NULL.  */
  Dwfl_Module *module; /* NULL unless the file was found.  */
  Dwarf_Addr bias;     /* Added to the addresses in the file.  */
  /* Equal for mappings of one cached file, found or missing, and never
     reused by this tracker.  Zero for anonymous memory.  */
  uint64_t file_id;
  uint64_t inode; /* As reported.  */
  const unsigned char *build_id;
  size_t build_id_len;
} Dwfl_Mapping_Info;

/* Describe in INFO the first executable mapping of DWFL that ends above
   ADDRESS, so it holds ADDRESS if INFO->start <= ADDRESS.  Returns 0, 1 if
   there is none, or -1 on error.  */
extern int dwfl_mapping_info (Dwfl *dwfl, Dwarf_Addr address,
			      Dwfl_Mapping_Info *info)
    __nonnull_attribute__ (3);

/* Return a number that changes whenever the map of the tracked DWFL does.
   Dwfls of one tracker have the same number only if they have the same map,
   as after a fork, so it can be the key of a cache of addresses.  */
extern uint64_t dwfl_map_generation (Dwfl *dwfl);

/* Generated code.

   Code that no file holds is crossed by its frame pointer, where that is
   beyond doubt.  The more a profiler tells of it, the fewer stacks end there.
 */

/* What code that has no unwind table does with its frame.  */
typedef enum
{
  DWFL_CODE_UNKNOWN = 0,
  /* The frame has FRAME_SIZE bytes, of which the highest are the return
     address and then the caller's frame pointer.  With 0 there is none.  */
  DWFL_CODE_FIXED,
  /* The frame pointer points to those two.  Unless SAVED_SP is 0, the caller's
     stack pointer is kept at that offset from it.  */
  DWFL_CODE_POINTER,
  DWFL_CODE_OUTERMOST, /* It has no caller.  */
  DWFL_CODE_OPAQUE,    /* Its caller cannot be found.  */
} Dwfl_Code_Frame;

/* Values for Dwfl_Code.flags.  */
enum
{
  /* It pushes return addresses itself, so those need not follow a call.  */
  DWFL_CODE_PUSHES_RETURNS = 1 << 0,
};

/* A range of generated code.  All but START and END may be zero.  */
typedef struct
{
  size_t size;
  Dwarf_Addr start;
  Dwarf_Addr end; /* Exclusive.  */
  uint64_t flags;
  Dwarf_Addr whole; /* Where the function starts, if this is a part of it.  */
  const char *name;
  const void *bytes; /* END - START of them.  */

  /* An unwind table, and the address that its relative pointers go by.  */
  const void *eh_frame;
  size_t eh_frame_size;
  Dwarf_Addr eh_frame_address;

  /* Where that does not say.  With BYTES, this need hold only at calls.  */
  Dwfl_Code_Frame frame;
  uint32_t frame_size;
  int64_t saved_sp;
} Dwfl_Code;

/* Give the tracked DWFL a copy of CODE, which ends all code that it overlaps.
   It lasts until it is overlapped, forgotten or unmapped, or the process
   execs.  A fork inherits it.  Returns 0, or -1 on error.  */
extern int dwfl_report_code (Dwfl *dwfl, const Dwfl_Code *code)
    __nonnull_attribute__ (2);

/* End all code that overlaps [START, END).  Returns 0, or -1 on error.  */
extern int dwfl_forget_code (Dwfl *dwfl, Dwarf_Addr start, Dwarf_Addr end);

/* Describe in INFO the generated code at ADDRESS.  The pointers are valid
   until code is next reported or forgotten, which unwinding may do through a
   finder.  Returns 0, 1 if none is known, or -1 on error.  */
extern int dwfl_code_info (Dwfl *dwfl, Dwarf_Addr address, Dwfl_Code *info)
    __nonnull_attribute__ (3);

/* Report the code at ADDRESS, which is in executable memory with no file, if
   that is possible.  KNOWN is NULL, or what the finder has reported there
   before, which stays unless it is now replaced or forgotten.  This may make
   those two calls on DWFL, and others only if they change nothing.  */
typedef void Dwfl_Code_Finder (Dwfl *dwfl, Dwarf_Addr address,
			       const Dwfl_Code *known, void *arg);

/* Have TRACKER call FINDER with ARG, unless that is NULL, for generated code
   that was not reported.  It asks again before it works out a new rule from
   what FINDER gave, and a fork does not inherit that.  No other thread may be
   using TRACKER.  Returns 0, or -1 on error.  */
extern int dwfl_process_tracker_set_code_finder (Dwfl_Process_Tracker *tracker,
						 Dwfl_Code_Finder *finder,
						 void *arg);

/* What the finder has reported in DWFL may have changed: ask it again when a
   range is next needed.  Returns 0, or -1 on error.  */
extern int dwfl_recheck_code (Dwfl *dwfl);

/* Unwinding perf samples.  */

/* Return the sample_regs_user that unwinding needs on MACHINE, or 0 if its
   samples cannot be unwound.  EM_X86_64, EM_386 and EM_AARCH64 can.  */
extern uint64_t dwfl_perf_sample_preferred_regs_mask (GElf_Half machine);

/* Call CALLBACK for each frame of a sample of thread TID in process PID,
   innermost first.  STACK holds STACK_SIZE bytes (perf's dyn_size) from the
   sampled stack pointer upward.  REGS holds one value for each bit set in
   PERF_REGS_MASK, which must include the stack pointer and program counter;
   registers not in it are unknown.  ABI is PERF_SAMPLE_REGS_ABI_32 (1) or
   PERF_SAMPLE_REGS_ABI_64 (2).  ELF gives the machine; if it is NULL, DWFL's
   files do, or else the host.  All of these are only borrowed.

   DWFL may be untracked, and may be attached.  Once it has seen the
   addresses, unwinding takes no lock, allocates nothing and makes no system
   call.  A frame is valid only during its CALLBACK, which must not change
   DWFL's map.

   Returns 0 only at the true end of the stack, CALLBACK's value if that is
   not DWARF_CB_OK, and otherwise -1 with dwfl_errno set.  */
extern int
dwfl_perf_sample_getframes (Dwfl *dwfl, Elf *elf, pid_t pid, pid_t tid,
			    const void *stack, size_t stack_size,
			    const Dwarf_Word *regs, uint32_t n_regs,
			    uint64_t perf_regs_mask, uint32_t abi,
			    int (*callback) (Dwfl_Frame *state, void *arg),
			    void *arg) __nonnull_attribute__ (11);

/* The arguments of dwfl_perf_sample_getframes that make up a sample.  */
typedef struct
{
  size_t size;
  pid_t pid;
  pid_t tid;
  const void *stack;
  size_t stack_size;
  const Dwarf_Word *regs;
  uint64_t regs_mask;
  uint32_t n_regs;
  uint32_t abi;
  GElf_Half machine; /* Or EM_NONE, as for a null ELF.  */
} Dwfl_Perf_Sample;

typedef struct
{
  Dwarf_Addr sp;	      /* The frame's stack pointer.  */
  Dwfl_Unwound_Source source; /* As from dwfl_frame_unwound_source.  */
  bool activation;	      /* As from dwfl_frame_pc.  */
} Dwfl_Frame_Detail;

/* Unwind SAMPLE as dwfl_perf_sample_getframes does, but faster: store the
   program counters of up to MAX frames in PCS, and more about them in
   DETAILS unless that is NULL.  Returns how many, whether the stack is
   complete or not, or -1 for DWFL_STOP_ERROR.  */
extern ssize_t dwfl_perf_sample_getpcs (Dwfl *dwfl,
					const Dwfl_Perf_Sample *sample,
					Dwarf_Addr *pcs,
					Dwfl_Frame_Detail *details, size_t max)
    __nonnull_attribute__ (2, 3);

/* A precise event, which has PERF_RECORD_MISC_EXACT_IP, gives the pc of an
   instruction with the other registers as that has left them.  Make such a
   SAMPLE an ordinary one, at that instruction or the next, whose registers are
   then in REGS.  That must have room for as many.  Returns 0, 1 if the
   instruction has left its frame so that the callers cannot be known, or -1 on
   error.  */
extern int dwfl_perf_sample_retired (Dwfl *dwfl, Dwfl_Perf_Sample *sample,
				     Dwarf_Word *regs)
    __nonnull_attribute__ (2, 3);

typedef struct
{
  Dwarf_Addr start;
  const void *bytes;
  size_t size;
} Dwfl_Stack_Copy;

/* What else was recorded at the very moment of a sample.  Any of it may be
   left zero.  */
typedef struct
{
  size_t size;
  /* The thread's other stacks, such as the one that a signal interrupted.  */
  const Dwfl_Stack_Copy *copies;
  size_t n_copies;
  /* The user part of the kernel's frame-pointer chain, from the sampled pc on.
   */
  const uint64_t *chain;
  size_t chain_depth;
  /* In Go's runtime on x86_64: m.curg.sched.sp, m.curg.sched.pc and
     m.g0.sched.sp.  */
  Dwarf_Addr goroutine_sp;
  Dwarf_Addr goroutine_pc;
  Dwarf_Addr system_sp;
} Dwfl_Other_Stacks;

/* Like dwfl_perf_sample_getpcs, but go on in OTHERS where that stops at the
   end of the copy or at a switch of stacks.  The further frames are exact.
   This is slower, so call it only after such a stop.  Returns 0, and changes
   neither the arrays nor the stop reason, if OTHERS are of no use.  */
extern ssize_t
dwfl_perf_sample_follow (Dwfl *dwfl, const Dwfl_Perf_Sample *sample,
			 const Dwfl_Other_Stacks *others, Dwarf_Addr *pcs,
			 Dwfl_Frame_Detail *details, size_t max)
    __nonnull_attribute__ (2, 3, 4);

typedef enum
{
  DWFL_STOP_ERROR = 0,	    /* A bad argument, or no memory.  */
  DWFL_STOP_COMPLETE,	    /* The last frame is the outermost.  */
  DWFL_STOP_TRUNCATED,	    /* Its caller is outside the stack copy.  */
  DWFL_STOP_NO_UNWIND_INFO, /* Nothing says where its caller is.  */
  DWFL_STOP_MISSING_FILE,   /* The file of its code was not found.  */
  DWFL_STOP_BAD_FRAME,	    /* What was found cannot be its caller.  */
  DWFL_STOP_TOO_DEEP,	    /* There are more than MAX, or 65536.  */
  DWFL_STOP_CALLBACK,	    /* The callback asked to stop.  */
} Dwfl_Stop_Reason;

/* Return why the last unwinding of a sample with DWFL ended.  */
extern Dwfl_Stop_Reason dwfl_perf_sample_stop_reason (Dwfl *dwfl);

/* Return a few words for REASON, such as "truncated", never translated.  */
extern const char *dwfl_stop_reason_str (Dwfl_Stop_Reason reason);

/* Completing cut stacks.

   The calls below infer the missing callers of a stack for which
   dwfl_perf_sample_getpcs has stored DEPTH frames in PCS and DETAILS, and
   stopped with DWFL_STOP_TRUNCATED.  They take them from another stack of the
   same thread, with which the four outermost frames agree in pc and sp.  The
   result is very likely, but not certain, so show it as inferred.  They return
   the depth of the whole stack, which is at most MAX, or 0 if they cannot
   tell.  Either way the first DEPTH frames stay as they are, and the rest of
   the MAX may be overwritten.  */

/* Complete the stack of SAMPLE from LATER, which holds LATER_SIZE bytes from
   the sampled stack pointer upward, read from the process as soon as possible
   after the sample.  This overwrites some of LATER.  */
extern size_t
dwfl_perf_sample_extend (Dwfl *dwfl, const Dwfl_Perf_Sample *sample,
			 void *later, size_t later_size, Dwarf_Addr *pcs,
			 Dwfl_Frame_Detail *details, size_t depth, size_t max)
    __nonnull_attribute__ (2, 5, 6);

/* A memory of earlier stacks, for one thread of the caller at a time.  */
typedef struct Dwfl_Stitcher Dwfl_Stitcher;

/* Start a stitcher that takes at most MAX_BYTES, or 8 MiB if that is 0.  It
   allocates nothing later, but forgets the frames it has not seen for the
   longest.  Returns NULL on error.  */
extern Dwfl_Stitcher *dwfl_stitcher_begin (size_t max_bytes);

/* End STITCHER, which may be NULL.  */
extern void dwfl_stitcher_end (Dwfl_Stitcher *stitcher);

/* Remember a whole stack of thread TID.  Pass each in time order, including
   those that were completed.  */
extern void dwfl_stitcher_remember (Dwfl_Stitcher *stitcher, pid_t tid,
				    const Dwarf_Addr *pcs,
				    const Dwfl_Frame_Detail *details,
				    size_t depth) __nonnull_attribute__ (3, 4);

/* Complete a stack of thread TID from those remembered, unless they leave
   its callers in doubt.  */
extern size_t dwfl_stitcher_complete (Dwfl_Stitcher *stitcher, pid_t tid,
				      Dwarf_Addr *pcs,
				      Dwfl_Frame_Detail *details, size_t depth,
				      size_t max) __nonnull_attribute__ (3, 4);

/* Forget the stacks of thread TID, as is needed when it exits or execs.  */
extern void dwfl_stitcher_forget (Dwfl_Stitcher *stitcher, pid_t tid);

#endif /* libdwfl_tracker.h */
