/* Where a running HotSpot keeps what is known of its code.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fnmatch.h>
#include <system.h>
#include "hotspot-layout.h"

#define PAGE 4096
#define MAX_ROWS 4096
#define NAME_SIZE 48

/* Patterns, as classes have been renamed over the releases.  */
static const struct
{
  const char *type;
  const char *member; /* Or empty for the size of the type.  */
} wanted[N_FACTS] = {
  [HEAPS] = { "CodeCache", "_heaps" },
  [ARRAY_LENGTH] = { "*GrowableArray*", "_len" },
  [ARRAY_DATA] = { "GrowableArray<int>", "_data" },
  [HEAP_MEMORY] = { "CodeHeap", "_memory" },
  [HEAP_SEGMAP] = { "CodeHeap", "_segmap" },
  [HEAP_SHIFT] = { "CodeHeap", "_log2_segment_size" },
  [SPACE_LOW] = { "VirtualSpace", "_low" },
  [SPACE_HIGH] = { "VirtualSpace", "_high" },
  [BLOCK_SIZE] = { "HeapBlock", "" },
  [BLOCK_USED] = { "HeapBlock::Header", "_used" },
  [BLOB_NAME] = { "CodeBlob", "_name" },
  [BLOB_SIZE] = { "CodeBlob", "_size" },
  [BLOB_FRAME_SIZE] = { "CodeBlob", "_frame_size" },
  [NMETHOD_METHOD] = { "[Cn]*[Mm]ethod", "_method" },
  [METHOD_CONST] = { "Method", "_constMethod" },
  [CONST_POOL] = { "ConstMethod", "_constants" },
  [CONST_NAME] = { "ConstMethod", "_name_index" },
  [CONST_SIGNATURE] = { "ConstMethod", "_signature_index" },
  [POOL_SIZE] = { "ConstantPool", "" },
  [POOL_HOLDER] = { "ConstantPool", "_pool_holder" },
  [KLASS_NAME] = { "Klass", "_name" },
  [SYMBOL_LENGTH] = { "Symbol", "_length" },
  [SYMBOL_BODY] = { "Symbol", "_body" },
};

/* The rows of the two tables, in a 64-bit JVM.  */
struct member_row
{
  uint64_t type, member, member_type;
  uint32_t is_static, padding;
  uint64_t offset, address;
};

struct type_row
{
  uint64_t type, base;
  uint32_t flags[4];
  uint64_t size;
};

bool
hotspot_string (struct runtime_process *process, uint64_t address,
		char *buffer, size_t size)
{
  /* The next page need not be there.  */
  size_t first = MIN (size - 1, PAGE - address % PAGE);
  memset (buffer, 0, size);
  return (runtime_read (process, address, buffer, first)
	  && (strlen (buffer) < first
	      || runtime_read (process, address, buffer, size - 1)));
}

/* Return the value of the pointer NAME in the JVM's library, or 0.  */
static uint64_t
read_pointer (struct runtime_process *process, const char *name)
{
  Dwfl_Mapping_Info info = { .size = sizeof info };
  do
    if (dwfl_mapping_info (process->dwfl, info.end, &info) != 0)
      return 0;
  while (info.module == NULL || !startswith (xbasename (info.name), "libjvm"));

  int count = dwfl_module_getsymtab (info.module);
  for (int i = dwfl_module_getsymtab_first_global (info.module); i < count;
       i++)
    {
      GElf_Sym sym;
      GElf_Addr address;
      uint64_t value;
      const char *found = dwfl_module_getsym_info (info.module, i, &sym,
						   &address, NULL, NULL, NULL);
      if (found != NULL && strcmp (found, name) == 0
	  && sym.st_size == sizeof value
	  && runtime_read (process, address, &value, sizeof value))
	return value;
    }
  return 0;
}

/* Make VALUE the fact that the strings at TYPE and MEMBER, or 0, stand for.
   Returns a bit for that fact, if it is wanted.  */
static uint32_t
note (struct runtime_process *process, uint64_t facts[N_FACTS], uint64_t type,
      uint64_t member, uint64_t value)
{
  char name[NAME_SIZE] = "", type_name[NAME_SIZE] = "";
  if (member != 0 && !hotspot_string (process, member, name, sizeof name))
    return 0;
  for (int i = 0; i < N_FACTS; i++)
    if (strcmp (name, wanted[i].member) == 0
	&& (type_name[0] != '\0'
	    || hotspot_string (process, type, type_name, sizeof type_name))
	&& fnmatch (wanted[i].type, type_name, 0) == 0)
      {
	facts[i] = value;
	return UINT32_C (1) << i;
      }
  return 0;
}

bool
hotspot_layout (struct runtime_process *process, uint64_t facts[N_FACTS])
{
  uint32_t found = 0;
  struct member_row member;
  uint64_t at = read_pointer (process, "gHotSpotVMStructs");
  for (int i = 0;
       i < MAX_ROWS && runtime_read (process, at, &member, sizeof member)
       && member.type != 0;
       i++, at += sizeof member)
    found |= note (process, facts, member.type, member.member,
		   member.is_static ? member.address : member.offset);

  struct type_row type;
  at = read_pointer (process, "gHotSpotVMTypes");
  for (int i = 0;
       i < MAX_ROWS && runtime_read (process, at, &type, sizeof type)
       && type.type != 0;
       i++, at += sizeof type)
    found |= note (process, facts, type.type, 0, type.size);
  return found == (UINT32_C (1) << N_FACTS) - 1;
}
