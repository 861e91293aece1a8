/* The program's cache of tables that are derived from files.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <sched.h>
#include <system.h>
#include "libelfP.h"
#include "files/table-cache.h"

/* How much the tables that no module has may hold.  */
#define MAX_IDLE_BYTES (32 << 20)

#define HEAD_SIZE ((size_t) 4096)

/* How often to let a thread that has the lock finish.  */
#define LOCK_TRIES 8

static bool locked;
static struct chain_table tables;
/* The latest comes first.  */
static TAILQ_HEAD (, cached_table) by_use = TAILQ_HEAD_INITIALIZER (by_use);

/* These are relaxed atomics.  */
static size_t shared_bytes;
static size_t max_idle_bytes = MAX_IDLE_BYTES;
static enum { UNASKED, ALLOWED, FORBIDDEN } caching;

static bool
lock_cache (void)
{
  for (int i = 0; i < LOCK_TRIES; i++, sched_yield ())
    if (try_lock (&locked))
      return true;
  return false;
}

bool internal_function
__libdwfl_caching_allowed (void)
{
  if (__atomic_load_n (&caching, __ATOMIC_RELAXED) == UNASKED)
    __atomic_store_n (
	&caching,
	*(getenv ("ELFUTILS_NO_CACHE") ?: "") == '\0' ? ALLOWED : FORBIDDEN,
	__ATOMIC_RELAXED);
  return __atomic_load_n (&caching, __ATOMIC_RELAXED) == ALLOWED;
}

/* Only a mapping is sure to show the file as it is, and only the module's
   descriptor is sure to be open.  Whatever the module has read from the file
   so far, it has read since its Dwfl began.  A write since then, or from now
   on, shows in the change time, which no program can set back.  Only one
   through a shared mapping may not, and then the build ID has to tell.  */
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
describe (const Dwfl *dwfl, const struct dwfl_file *file,
	  struct keyed_file *keyed)
{
  if (!__libdwfl_identify (dwfl, file, &keyed->version))
    return false;
  const Elf *elf = file->elf;
  keyed->head = __libdwfl_hash_bytes (elf->map_address,
				      MIN (elf->maximum_size, HEAD_SIZE));
  keyed->vaddr = file->vaddr;
  keyed->address_sync = file->address_sync;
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

  return (describe (mod->dwfl, &mod->main, &key->main)
	  && (elf == mod->main.elf
	      || describe (mod->dwfl, origin->file, &key->file)));
}

void internal_function
__libdwfl_table_grown (struct cached_table *table, size_t bytes)
{
  __atomic_add_fetch (&table->bytes, bytes, __ATOMIC_RELAXED);
  if (table->shared)
    __atomic_add_fetch (&shared_bytes, bytes, __ATOMIC_RELAXED);
}

/* With the lock held unless KEY is NULL, which makes one that is not shared.
 */
static struct cached_table *
new_table (const struct table_kind *kind, const struct table_key *key,
	   uint32_t hash)
{
  struct cached_table *table = calloc (1, sizeof *table + kind->size);
  if (table == NULL)
    return NULL;

  table->kind = kind;
  table->refs = 1;
  if (key != NULL && __libdwfl_chain_add (&tables, &table->link, hash))
    {
      table->key = *key;
      table->shared = true;
      TAILQ_INSERT_HEAD (&by_use, table, by_use);
    }
  __libdwfl_table_grown (table, sizeof *table + kind->size);
  return table;
}

static struct cached_table *
shared_table (const struct table_kind *kind, const struct table_key *key)
{
  uint32_t hash = __libdwfl_hash_bytes (key, sizeof *key);
  struct cached_table *table = chain_first (&tables, hash);
  while (table != NULL && memcmp (&table->key, key, sizeof *key) != 0)
    table = (struct cached_table *) table->link.next;
  if (table == NULL)
    return new_table (kind, key, hash);

  __atomic_add_fetch (&table->refs, 1, __ATOMIC_RELAXED);
  TAILQ_REMOVE (&by_use, table, by_use);
  TAILQ_INSERT_HEAD (&by_use, table, by_use);
  return table;
}

static void
free_table (struct cached_table *table)
{
  table->kind->destroy (table->data);
  free (table);
}

/* Of the tables that no module has, keep the latest that fit.  */
static void
trim (void)
{
  size_t room = __atomic_load_n (&max_idle_bytes, __ATOMIC_RELAXED);
  if (__atomic_load_n (&shared_bytes, __ATOMIC_RELAXED) <= room
      || !lock_cache ())
    return;

  for (struct cached_table *table = TAILQ_FIRST (&by_use), *next;
       table != NULL; table = next)
    {
      next = TAILQ_NEXT (table, by_use);
      if (__atomic_load_n (&table->refs, __ATOMIC_ACQUIRE) != 0)
	continue;
      if (table->bytes <= room)
	room -= table->bytes;
      else
	{
	  __atomic_sub_fetch (&shared_bytes, table->bytes, __ATOMIC_RELAXED);
	  TAILQ_REMOVE (&by_use, table, by_use);
	  __libdwfl_chain_remove (&tables, &table->link);
	  free_table (table);
	}
    }
  if (tables.count == 0)
    __libdwfl_chain_clear (&tables, NULL);
  end_lock (&locked);
}

static void
release_table (struct cached_table *table)
{
  /* This orders our use of it before that of whoever frees it.  */
  if (!table->shared)
    free_table (table);
  else if (__atomic_sub_fetch (&table->refs, 1, __ATOMIC_RELEASE) == 0)
    trim ();
}

struct cached_table *internal_function
__libdwfl_table_attach (Dwfl_Module *mod, int slot,
			const struct table_kind *kind,
			const struct table_origin *origin)
{
  struct table_key key;
  struct cached_table *table, *other = NULL;
  if (make_key (mod, slot, origin, &key) && lock_cache ())
    {
      table = shared_table (kind, &key);
      end_lock (&locked);
    }
  else
    table = new_table (kind, NULL, 0);

  /* Threads may look up symbols in one module side by side.  */
  if (table == NULL
      || __atomic_compare_exchange_n (&mod->cached[slot], &other, table, false,
				      __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return table;
  release_table (table);
  return other;
}

void internal_function
__libdwfl_tables_release (Dwfl_Module *mod)
{
  for (int slot = 0; slot < CACHED_TABLES; slot++)
    if (mod->cached[slot] != NULL)
      release_table (mod->cached[slot]);
}

/* At exit other threads may still have tables, which then end with their last
   module.  */
static void __attribute__ ((destructor)) unload (void)
{
  __atomic_store_n (&max_idle_bytes, 0, __ATOMIC_RELAXED);
  trim ();
}
