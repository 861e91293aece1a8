/* The program's cache of tables that are derived from files.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <pthread.h>
#include <system.h>
#include "libelfP.h"
#include "files/table-cache.h"

/* How much the tables that no module has may hold.  */
#define MAX_IDLE_BYTES (32 << 20)

static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool allowed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct chain_table tables;
static TAILQ_HEAD (, cached_table) idle = TAILQ_HEAD_INITIALIZER (idle);
static size_t idle_bytes;
static size_t max_idle_bytes = MAX_IDLE_BYTES;

static void
take_lock (void)
{
  pthread_mutex_lock (&lock);
}

static void
release_lock (void)
{
  pthread_mutex_unlock (&lock);
}

void internal_function
__libdwfl_tables_lock (void)
{
  take_lock ();
}

bool internal_function
__libdwfl_tables_trylock (void)
{
  return pthread_mutex_trylock (&lock) == 0;
}

void internal_function
__libdwfl_tables_unlock (void)
{
  release_lock ();
}

static void
start (void)
{
  /* A child must not inherit the lock from a thread that it lacks.  */
  allowed = (*(getenv ("ELFUTILS_NO_CACHE") ?: "") == '\0'
	     && pthread_atfork (take_lock, release_lock, release_lock) == 0);
}

bool internal_function
__libdwfl_caching_allowed (void)
{
  pthread_once (&once, start);
  return allowed;
}

/* Only a mapping is sure to show the file as it is, and only the module's
   descriptor is sure to be open.  Whatever the module has read from the file
   so far, it has read since its Dwfl began.  A write since then, or from now
   on, must show in the change time, which no program can set back.  */
bool internal_function
__libdwfl_identify (const Dwfl *dwfl, const struct dwfl_file *file,
		    struct file_version *version)
{
  const Elf *elf = file->elf;
  struct stat st;
  if (file->fd < 0 || file->fd != elf->fildes || !(elf->flags & ELF_F_MMAPPED)
      || (elf->cmd != ELF_C_READ_MMAP && elf->cmd != ELF_C_READ_MMAP_PRIVATE)
      || elf->start_offset != 0 || fstat (file->fd, &st) != 0
      || !S_ISREG (st.st_mode) || (uint64_t) st.st_size != elf->maximum_size
      || nanoseconds (&st.st_ctim)
	     > nanoseconds (&dwfl->began) - time_tick (&st))
    return false;

  *version = file_version (&st);
  return true;
}

static bool
make_key (const Dwfl_Module *mod, int slot, const struct table_origin *origin,
	  struct table_key *key)
{
  *key = (struct table_key){ .variant = origin->variant, .kind = slot };
  const Elf *elf = origin->file->elf;
  for (size_t i = 0; i < TABLE_PIECES; i++)
    if (origin->pieces[i].bytes != NULL)
      {
	key->offsets[i] = (uintptr_t) origin->pieces[i].bytes
			  - (uintptr_t) elf->map_address;
	key->sizes[i] = origin->pieces[i].size;
	if (key->offsets[i] >= elf->maximum_size)
	  return false;
      }

  return (__libdwfl_identify (mod->dwfl, &mod->main, &key->main)
	  && (elf == mod->main.elf
	      || __libdwfl_identify (mod->dwfl, origin->file, &key->file)));
}

static void
leave_idle (struct cached_table *table)
{
  TAILQ_REMOVE (&idle, table, idle);
  idle_bytes -= table->bytes;
}

static struct cached_table *
find_table (const struct table_key *key, uint32_t hash)
{
  struct cached_table *table = chain_first (&tables, hash);
  while (table != NULL && memcmp (&table->key, key, sizeof *key) != 0)
    table = (struct cached_table *) table->link.next;
  if (table != NULL && table->refs++ == 0)
    leave_idle (table);
  return table;
}

/* KEY is NULL for a table that is not to be shared.  */
static struct cached_table *
get_table (const struct table_kind *kind, const struct table_key *key)
{
  uint32_t hash = key != NULL ? __libdwfl_hash_bytes (key, sizeof *key) : 0;
  struct cached_table *table = key != NULL ? find_table (key, hash) : NULL;
  if (table != NULL
      || (table = calloc (1, sizeof *table + kind->size)) == NULL)
    return table;

  table->kind = kind;
  table->refs = 1;
  table->bytes = sizeof *table + kind->size;
  if (key != NULL)
    {
      table->key = *key;
      table->shared = __libdwfl_chain_add (&tables, &table->link, hash);
    }
  return table;
}

struct cached_table *internal_function
__libdwfl_table_attach (Dwfl_Module *mod, int slot,
			const struct table_kind *kind,
			const struct table_origin *origin)
{
  struct table_key key;
  bool known = make_key (mod, slot, origin, &key);

  /* Threads may look up symbols in one module side by side.  */
  take_lock ();
  struct cached_table *table
      = mod->cached[slot] ?: get_table (kind, known ? &key : NULL);
  __atomic_store_n (&mod->cached[slot], table, __ATOMIC_RELEASE);
  release_lock ();
  return table;
}

static void
free_table (struct cached_table *table)
{
  table->kind->destroy (table->data);
  free (table);
}

static void
trim (void)
{
  for (struct cached_table *table = TAILQ_FIRST (&idle), *next;
       idle_bytes > max_idle_bytes; table = next)
    {
      next = TAILQ_NEXT (table, idle);
      leave_idle (table);
      __libdwfl_chain_remove (&tables, &table->link);
      free_table (table);
    }
  if (tables.count == 0)
    __libdwfl_chain_clear (&tables, NULL);
}

static void
release_table (struct cached_table *table)
{
  take_lock ();
  if (!table->shared)
    free_table (table);
  else if (--table->refs == 0)
    {
      /* One that cannot stay must not push out all others first.  */
      if (table->bytes > max_idle_bytes)
	TAILQ_INSERT_HEAD (&idle, table, idle);
      else
	TAILQ_INSERT_TAIL (&idle, table, idle);
      idle_bytes += table->bytes;
      trim ();
    }
  release_lock ();
}

void internal_function
__libdwfl_tables_release (Dwfl_Module *mod)
{
  for (int slot = 0; slot < CACHED_TABLES; slot++)
    if (mod->cached[slot] != NULL)
      release_table (mod->cached[slot]);
}

/* At exit other threads may still have tables, which then end with their last
   module.  One may also be stopped for good inside the lock.  */
static void __attribute__ ((destructor)) unload (void)
{
  if (__libdwfl_tables_trylock ())
    {
      max_idle_bytes = 0;
      trim ();
      release_lock ();
    }
}
