/* The layout of the running kernel's structures, from its BTF.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <fcntl.h>
#include <linux/btf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libeu.h"
#include "system.h"
#include "btf.h"

/* The file is the kernel's own, which has checked it.  It has megabytes, but
   what we look for comes early, so types are indexed only as needed.  */
struct btf
{
  char *bytes;
  size_t size;
  const char *strings;
  const char *next, *end;	 /* The types that are not yet indexed.  */
  const struct btf_type **types; /* By ID, less 1.  */
  size_t n_types;
  const struct btf_type *last; /* That was looked into, or NULL.  */
};

/* The bytes that follow a type of each kind, and those for each of its items.
   Older headers lack the names of the last kinds.  */
static const struct
{
  uint8_t fixed, each;
} extras[] = {
  [BTF_KIND_INT] = { 4, 0 },
  [BTF_KIND_ARRAY] = { 12, 0 },
  [BTF_KIND_STRUCT] = { 0, 12 },
  [BTF_KIND_UNION] = { 0, 12 },
  [BTF_KIND_ENUM] = { 0, 8 },
  [BTF_KIND_FUNC_PROTO] = { 0, 8 },
  [14] = { 4, 0 },  /* A variable.  */
  [15] = { 0, 12 }, /* A section.  */
  [17] = { 4, 0 },  /* A declaration's tag.  */
  [19] = { 0, 12 }, /* A 64-bit enumeration.  */
};

/* Only since Linux 6.16 can the file be mapped.  */
static char *
map_or_read (int fd, size_t size)
{
  char *bytes = mmap (NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (bytes != MAP_FAILED)
    return bytes;
  bytes = mmap (NULL, size, PROT_READ | PROT_WRITE,
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (bytes == MAP_FAILED)
    return NULL;
  if (pread_retry (fd, bytes, size, 0) == (ssize_t) size)
    return bytes;
  munmap (bytes, size);
  errno = EIO;
  return NULL;
}

struct btf *
btf_open (void)
{
  int fd = open (BTF_PATH, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return NULL;
  struct stat status;
  char *bytes
      = fstat (fd, &status) == 0 ? map_or_read (fd, status.st_size) : NULL;
  close (fd);
  if (bytes == NULL)
    return NULL;

  const struct btf_header *header = (const void *) bytes;
  if (header->magic != BTF_MAGIC)
    {
      munmap (bytes, status.st_size);
      errno = ENOEXEC;
      return NULL;
    }
  const char *body = bytes + header->hdr_len;
  struct btf *btf = xmalloc (sizeof *btf);
  *btf = (struct btf){
    .bytes = bytes,
    .size = status.st_size,
    .strings = body + header->str_off,
    .next = body + header->type_off,
    .end = body + header->type_off + header->type_len,
    .types
    = xmalloc (header->type_len / sizeof (struct btf_type) * sizeof (void *)),
  };
  return btf;
}

void
btf_close (struct btf *btf)
{
  munmap (btf->bytes, btf->size);
  free (btf->types);
  free (btf);
}

static unsigned int
kind_of (const struct btf_type *type)
{
  return type->info >> 24 & 0x7f;
}

/* Returns NULL past the last type, or one of a kind that we do not know.  */
static const struct btf_type *
type_by_id (struct btf *btf, size_t id)
{
  while (btf->n_types < id && btf->next < btf->end)
    {
      const struct btf_type *type = (const void *) btf->next;
      unsigned int kind = kind_of (type);
      if (kind >= sizeof extras / sizeof *extras)
	break;
      btf->types[btf->n_types++] = type;
      btf->next += (sizeof *type + extras[kind].fixed
		    + (size_t) extras[kind].each * BTF_INFO_VLEN (type->info));
    }
  return id - 1 < btf->n_types ? btf->types[id - 1] : NULL;
}

/* If PATH starts with the name at offset NAME, return what follows that.  */
static const char *
after_name (const struct btf *btf, uint32_t name, const char *path)
{
  for (const char *text = btf->strings + name; *text != '\0'; text++)
    if (*text != *path++)
      return NULL;
  return *path == '\0' ? path : *path == '.' ? path + 1 : NULL;
}

static int
member_offset (struct btf *btf, const struct btf_type *type, const char *path)
{
  if (*path == '\0')
    return 0;
  if (type == NULL
      || (kind_of (type) != BTF_KIND_STRUCT
	  && kind_of (type) != BTF_KIND_UNION))
    return -1;

  const struct btf_member *members = (const void *) (type + 1);
  for (unsigned int i = 0; i < BTF_INFO_VLEN (type->info); i++)
    {
      /* The members of an unnamed member count as TYPE's own.  */
      uint32_t name = members[i].name_off;
      const char *rest = name == 0 ? path : after_name (btf, name, path);
      if (rest == NULL)
	continue;
      int inner = member_offset (btf, type_by_id (btf, members[i].type), rest);
      if (inner >= 0)
	return inner + (int) BTF_MEMBER_BIT_OFFSET (members[i].offset) / 8;
    }
  return -1;
}

int
btf_offset (struct btf *btf, const char *path)
{
  const char *rest
      = btf->last != NULL ? after_name (btf, btf->last->name_off, path) : NULL;
  for (size_t id = 1;
       rest == NULL && (btf->last = type_by_id (btf, id)) != NULL; id++)
    if (kind_of (btf->last) == BTF_KIND_STRUCT)
      rest = after_name (btf, btf->last->name_off, path);
  return rest != NULL ? member_offset (btf, btf->last, rest) : -1;
}
