/* The program's cache of tables that are derived from files.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _TABLE_CACHE_H
#define _TABLE_CACHE_H 1

#include <sys/queue.h>
#include "files/file-stat.h"
#include "util/chain-table.h"

/* An ordinary Dwfl has no tracker, and reads only the files that its callbacks
   give it.  What it derives from those is kept here, for any Dwfl that is
   given the very same bytes.  A table points into no file, and keeps none
   open.

   Nothing here waits for a lock.  The caller may be a hook of the allocator, a
   handler of fork, or a child that has inherited a lock from a thread that it
   lacks.  Whoever cannot have one just shares or caches less.  */

struct table_kind
{
  size_t size;
  void (*destroy) (void *data); /* Frees what a table's DATA owns.  */
};

/* What a table is derived from: the main file of a module, and up to so many
   pieces of that or of its debug file.  */
#define TABLE_PIECES 2
struct table_origin
{
  const struct dwfl_file *file; /* That the pieces are of.  */
  struct
  {
    const void *bytes; /* NULL for none.  */
    size_t size;
  } pieces[TABLE_PIECES];
  uint64_t variant; /* Whatever else tells such tables apart.  */
};

struct file_version
{
  uint64_t device, inode, size, mtime, ctime;
};

/* This has no padding, and is compared as bytes.  */
struct table_key
{
  struct keyed_file
  {
    struct file_version version;
    uint64_t head; /* A hash of the first page, which has the build ID.  */
    uint64_t vaddr, address_sync;
  } main, file;
  uint64_t offsets[TABLE_PIECES], sizes[TABLE_PIECES];
  uint64_t variant;
  uint64_t kind;
};

struct cached_table
{
  /* These two are guarded by the cache's lock.  */
  struct chain_link link;
  TAILQ_ENTRY (cached_table) by_use;

  size_t refs;	/* Atomic, and raised only under that lock.  */
  size_t bytes; /* Atomic.  Roughly what it holds.  */
  bool locked;	/* For those who add to DATA.  */

  const struct table_kind *kind;
  bool shared; /* Other modules can find it, by KEY.  */
  struct table_key key;
  uint64_t data[];
};

static inline bool
try_lock (bool *locked)
{
  return !__atomic_exchange_n (locked, true, __ATOMIC_ACQUIRE);
}

static inline void
end_lock (bool *locked)
{
  __atomic_store_n (locked, false, __ATOMIC_RELEASE);
}

/* The indexes of Dwfl_Module.cached.  */
enum
{
  CACHED_EH_FRAME,
  CACHED_DEBUG_FRAME,
  CACHED_SYMBOLS,
  CACHED_MAIN_SECTIONS,
  CACHED_DEBUG_SECTIONS,
  CACHED_ALT_SECTIONS,
  CACHED_TABLES
};

/* Whether the environment lets ordinary Dwfls cache anything.  */
extern bool __libdwfl_caching_allowed (void) internal_function;

static inline struct file_version
file_version (const struct stat *st)
{
  return (struct file_version){ st->st_dev, st->st_ino, st->st_size,
				nanoseconds (&st->st_mtim),
				nanoseconds (&st->st_ctim) };
}

/* Tell which version of which file FILE is, unless that is in doubt.  */
extern bool __libdwfl_identify (const Dwfl *dwfl, const struct dwfl_file *file,
				struct file_version *version)
    internal_function;

/* Return MOD's table in SLOT, or NULL if it has none yet.  */
static inline struct cached_table *
module_table (const Dwfl_Module *mod, int slot)
{
  return __atomic_load_n (&mod->cached[slot], __ATOMIC_ACQUIRE);
}

/* Give MOD a table of KIND in SLOT, and return it, or NULL for lack of memory.
   It is that of earlier modules if ORIGIN is known to be the same, and else a
   new one whose data is zero.  */
extern struct cached_table *
__libdwfl_table_attach (Dwfl_Module *mod, int slot,
			const struct table_kind *kind,
			const struct table_origin *origin) internal_function;

/* Release the tables of MOD, which is being freed.  */
extern void __libdwfl_tables_release (Dwfl_Module *mod) internal_function;

/* Note that TABLE holds BYTES more.  */
extern void __libdwfl_table_grown (struct cached_table *table, size_t bytes)
    internal_function;

#endif /* table-cache.h */
