/* The files that the processes of a tracker share.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _SHARED_FILE_H
#define _SHARED_FILE_H 1

#include <unistd.h>
#include "trackerP.h"
#include "file-image.h"

/* The first member of something derived from a file, such as its symbol index,
   which is made at first need and ends with the file.  */
struct file_part
{
  struct file_part *next;
  void (*destroy) (struct file_part *part);
};

/* How a mapping record names a file.  This is not what fstat says of it on
   btrfs or overlayfs.  */
struct recorded_identity
{
  uint64_t device;
  uint64_t inode;
  uint64_t generation;
};

/* Whether ST can be of the file with the recorded INODE, which may be 0.  An
   overlay may put its layer in the high bits of an inode number.  */
static inline bool
inode_agrees (uint64_t inode, const struct stat *st)
{
  return inode == 0 || ((inode ^ st->st_ino) << 16) == 0;
}

/* One entry of the elftab.  Each module and mapping of the file holds a
   reference, so nothing that an unwinder can reach is freed under it.  */
struct dwfl_shared_file
{
  /* These are guarded by the elftab's lock.  */
  struct chain_link link;
  TAILQ_ENTRY (dwfl_shared_file) idle;
  size_t refs;
  size_t idle_bytes;
  struct recorded_identity recorded; /* The last that led here.  */
  bool has_record;
  int64_t retry_from; /* A mapping this late may find a missing file.  */
  int64_t ctime;      /* One with which it is known to be unchanged, or 0. */
  bool superseded;    /* Its inode may have other contents now.  */
  bool running_vdso;  /* It is the vDSO of our own process.  */

  /* These are set before the file is in the elftab.  */
  Dwfl_Process_Tracker *tracker;
  uint64_t id;
  char *name;
  /* A file that was not found has an entry too, to remember that.  It has no
     image, and nothing else here but the build ID that was wanted.  */
  bool missing;
  const unsigned char *build_id;
  size_t build_id_len;
  GElf_Ehdr ehdr;
  GElf_Phdr *loads; /* The PT_LOAD headers.  */
  size_t nloads;
  GElf_Addr low, high; /* Their extent, rounded as dwfl_file.vaddr is.  */

  /* The rest, and any use of the images, is guarded by LOCK.  It is recursive
     since callbacks are made under it.  */
  pthread_mutex_t lock;
  struct file_image image;
  /* The Elf that modules are given, once nothing more changes in it.  */
  Elf *common_elf;
  bool cannot_share;

  struct file_image debug; /* The separate debug file, if it has an Elf.  */
  bool looked_for_debug;
  bool asked_for_debug;
  bool asked_for_file;		    /* Both of these are of debuginfod.  */
  struct dwfl_shared_file *fetched; /* What stands in for a missing file.  */

  struct file_part *parts; /* Newest first.  */
  size_t part_bytes;	   /* Roughly what they hold.  */
  struct symbol_index *symbols;
  struct plt_names *plt_names;
  struct inline_index *inlines;
  struct file_go *go;
  struct file_cfi *cfi;
  struct packed_marks *marks;
  size_t packed_reads;	    /* Until it has those.  */
  struct rule_cache *rules; /* Also read without the lock.  */
};

/* How to destroy a part that owns nothing else.  */
static inline void
file_part_free (struct file_part *part)
{
  free (part);
}

static inline void
shared_file_add_part (struct dwfl_shared_file *file, struct file_part *part,
		      void (*destroy) (struct file_part *))
{
  part->destroy = destroy;
  part->next = file->parts;
  file->parts = part;
}

/* With the elftab's lock held: whether FILE is fit for a new mapping.  */
static inline bool
shared_file_usable (const struct dwfl_shared_file *file)
{
  return (!file->missing && !file->superseded
	  && !__atomic_load_n (&file->image.changed, __ATOMIC_RELAXED));
}

/* Return FILE's PT_LOAD that has FLAGS and file contents at ADDR, or NULL.  */
static inline const GElf_Phdr *
shared_file_load (const struct dwfl_shared_file *file, GElf_Addr addr,
		  GElf_Word flags)
{
  for (const GElf_Phdr *p = file->loads; p < file->loads + file->nloads; p++)
    if (addr - p->p_vaddr < p->p_filesz && (p->p_flags & flags) == flags)
      return p;
  return NULL;
}

/* shared-file.c */

/* Make a file called NAME that is not yet in the elftab.  It takes over IMAGE
   even on failure.  Without one, it is missing, and BUILD_ID is wanted.  */
extern struct dwfl_shared_file *
__libdwfl_file_new (Dwfl_Process_Tracker *tracker, const char *name,
		    struct file_image *image, const unsigned char *build_id,
		    size_t build_id_len) internal_function;

extern void __libdwfl_file_free (void *file);

/* Return DWFL_E_FILE_CHANGED unless ELF has FILE's size and first bytes.  */
extern Dwfl_Error
__libdwfl_file_check_elf (const struct dwfl_shared_file *file, Elf *elf)
    internal_function;

/* Let modules be given ELF, a caller's view of FILE, unless they already get
   another or it is not fit for that.  */
extern void __libdwfl_file_offer_elf (struct dwfl_shared_file *file, Elf *elf)
    internal_function;

/* Store in *ELFP an Elf for FILE that the caller must end.  */
extern Dwfl_Error __libdwfl_file_getelf (struct dwfl_shared_file *file,
					 Elf **elfp) internal_function;

/* elftab.c.  Whatever returns a file returns a reference to it.  */

/* Whether FILE is the one that ARG means.  The elftab's lock is held.  */
typedef bool file_matcher (struct dwfl_shared_file *file, const void *arg);

/* Return the file called NAME that MATCH accepts, or NULL.  */
extern struct dwfl_shared_file *
__libdwfl_elftab_find (Dwfl_Process_Tracker *tracker, const char *name,
		       file_matcher *match, const void *arg) internal_function;

/* Add the new FILE, which may be NULL.  If MATCH accepts another of its name,
   free FILE and return that instead.  Return NULL for lack of memory.  */
extern struct dwfl_shared_file *
__libdwfl_elftab_add (struct dwfl_shared_file *file, file_matcher *match,
		      const void *arg) internal_function;

/* Return the file called NAME that FD, with status ST, is, or NULL.  */
extern struct dwfl_shared_file *
__libdwfl_elftab_find_stat (Dwfl_Process_Tracker *tracker, const char *name,
			    const struct stat *st, int fd) internal_function;

/* Find or add the file called NAME that FD, opened as PATH, is.  */
extern Dwfl_Error
__libdwfl_elftab_open (Dwfl_Process_Tracker *tracker, const char *name, int fd,
		       const char *path, struct dwfl_shared_file **filep)
    internal_function;

/* The same for an image in memory, which is known by its contents.  */
extern Dwfl_Error __libdwfl_elftab_memory (Dwfl_Process_Tracker *tracker,
					   const char *name, const void *bytes,
					   size_t size,
					   struct dwfl_shared_file **filep)
    internal_function;

/* Both allow NULL.  */
extern struct dwfl_shared_file *
__libdwfl_file_ref (struct dwfl_shared_file *file) internal_function;
extern void __libdwfl_file_unref (struct dwfl_shared_file *file)
    internal_function;

/* module-file.c */

/* Make sure that MOD, of a Dwfl with a struct dwfl_tracked, has its file.  */
extern Dwfl_Error __libdwfl_module_bind (Dwfl_Module *mod) internal_function;

/* module-path.c */

/* Find or add the file called NAME that is at PATH, inside ROOT unless that is
   NULL.  */
extern Dwfl_Error __libdwfl_open_shared (Dwfl_Process_Tracker *tracker,
					 const char *name, const char *root,
					 const char *path,
					 struct dwfl_shared_file **filep)
    internal_function;

/* Give MOD the file that its process knows as NAME.  */
extern Dwfl_Error __libdwfl_open_module (Dwfl_Module *mod, const char *name)
    internal_function;

/* vdso.c */

#define VDSO_NAME "[vdso]"

/* Get the vDSO that TRACKED's process, PID, has at [START, END).  */
extern Dwfl_Error __libdwfl_vdso (struct dwfl_tracked *tracked, pid_t pid,
				  GElf_Addr start, GElf_Addr end,
				  struct dwfl_shared_file **filep)
    internal_function;

/* debug-file.c */

/* With the lock of MOD's file held, make sure that its separate debug file has
   been looked for, also on debuginfod servers if REMOTE.  Only a transient
   error is returned; see the file's DEBUG for the outcome.  */
extern Dwfl_Error __libdwfl_file_find_debug (Dwfl_Module *mod, bool remote)
    internal_function;

/* Print "DIR/.build-id/xx/yyyySUFFIX" into BUFFER, if that fits.  */
extern bool __libdwfl_build_id_path (char *buffer, size_t size,
				     const char *dir, const unsigned char *id,
				     size_t len, const char *suffix)
    internal_function;

/* file-download.c */

/* Ask the debuginfod servers for the program or the debug file with FILE's
   build ID, on behalf of DWFL.  Returns a descriptor or -1.  */
extern int __libdwfl_file_download (struct dwfl_shared_file *file, Dwfl *dwfl,
				    bool debug) internal_function;

/* Room for a path that we put together.  */
#define SHARED_PATH_MAX 4352

/* Print "/proc/PID/root" into a buffer of this size.  */
#define PROC_ROOT_SIZE 32

static inline const char *
proc_root (char buffer[PROC_ROOT_SIZE], pid_t pid)
{
  snprintf (buffer, PROC_ROOT_SIZE, "/proc/%d/root", (int) pid);
  return buffer;
}

/* /proc/PID/maps gives paths from the top of the mount namespace.  Return what
   NAME is from ROOT, the /proc/PID/root of a process, even after a chroot.  */
static inline const char *
path_from_root (const char *root, const char *name)
{
  char top[SHARED_PATH_MAX];
  ssize_t length = readlink (root, top, sizeof top);
  return (length > 1 && strncmp (name, top, length) == 0 && name[length] == '/'
	      ? name + length
	      : name);
}

/* The kernel writes a newline in a path as \012.  It leaves a backslash alone,
   so this can be wrong.  */
static inline void
unescape_proc_name (char *name)
{
  for (char *p = name; (p = strstr (p, "\\012")) != NULL; p++)
    {
      *p = '\n';
      memmove (p + 1, p + 4, strlen (p + 4) + 1);
    }
}

/* Room for "/proc/PID/fd/NAME" and the like.  */
#define PROC_LINK_SIZE (PROC_ROOT_SIZE + sizeof ((struct dirent *) 0)->d_name)

static inline bool
links_to (const char *link, const char *path)
{
  char target[SHARED_PATH_MAX];
  ssize_t length = readlink (link, target, sizeof target);
  return (length == (ssize_t) strlen (path)
	  && memcmp (target, path, length) == 0);
}

/* What /proc adds to the name of a file that was unlinked.  */
#define DELETED_SUFFIX " (deleted)"

static inline bool
is_deleted_name (const char *name)
{
  return strcmp (strrchr (name, ' ') ?: "", DELETED_SUFFIX) == 0;
}

#endif /* shared-file.h */
