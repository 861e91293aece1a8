/* HotSpot, whose compiled methods have frames of fixed sizes.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <libeu.h>
#include <system.h>
#include "../common/text.h"
#include "hotspot-layout.h"

#define WORD 8
#define MAX_HEAPS 8
#define FREE_SEGMENT 0xff
#define MAX_HOPS 1024
#define MAX_FRAME_WORDS (1 << 16)

struct jvm
{
  bool usable;
  uint64_t facts[N_FACTS];
  struct runtime_process *process;
  bool failed;	/* A read since this was last cleared.  */
  bool in_heap; /* Likewise for an address that was looked up.  */
  char name[TEXT_SIZE];
};

/* Return the SIZE bytes at ADDRESS, or 0.  */
static uint64_t
peek (struct jvm *jvm, uint64_t address, size_t size)
{
  uint64_t value = 0;
  jvm->failed
      = jvm->failed || !runtime_read (jvm->process, address, &value, size);
  return value;
}

/* Likewise at BASE plus the fact OFFSET.  */
static uint64_t
member (struct jvm *jvm, uint64_t base, enum hotspot_fact offset, size_t size)
{
  return peek (jvm, base + jvm->facts[offset], size);
}

/* Return the blob of code in HEAP that may hold ADDRESS, or 0.  A map tells
   for each segment how far back to go on the way to the start of its block. */
static uint64_t
blob_in_heap (struct jvm *jvm, uint64_t heap, uint64_t address)
{
  uint64_t memory = heap + jvm->facts[HEAP_MEMORY];
  uint64_t low = member (jvm, memory, SPACE_LOW, WORD);
  if (address < low || address >= member (jvm, memory, SPACE_HIGH, WORD))
    return 0;

  jvm->in_heap = true;
  uint64_t map = member (jvm, heap + jvm->facts[HEAP_SEGMAP], SPACE_LOW, WORD);
  unsigned int shift = member (jvm, heap, HEAP_SHIFT, 4) % 64;
  uint64_t segment = (address - low) >> shift, back;
  for (int hops = 0; (back = peek (jvm, map + segment, 1)) != 0; hops++)
    {
      if (back == FREE_SEGMENT || back > segment || hops == MAX_HOPS)
	return 0;
      segment -= back;
    }
  uint64_t block = low + (segment << shift);
  return member (jvm, block, BLOCK_USED, 1) ? block + jvm->facts[BLOCK_SIZE]
					    : 0;
}

static uint64_t
find_blob (struct jvm *jvm, uint64_t address)
{
  uint64_t heaps = member (jvm, 0, HEAPS, WORD);
  uint64_t count = member (jvm, heaps, ARRAY_LENGTH, 4);
  uint64_t data = member (jvm, heaps, ARRAY_DATA, WORD);
  uint64_t blob = 0;
  for (uint64_t i = 0; i < MIN (count, MAX_HEAPS) && blob == 0; i++)
    blob = blob_in_heap (jvm, peek (jvm, data + i * WORD, WORD), address);
  return blob;
}

static char *
read_symbol (struct jvm *jvm, uint64_t symbol, char text[TEXT_SIZE])
{
  size_t length = member (jvm, symbol, SYMBOL_LENGTH, 2);
  length = MIN (length, TEXT_SIZE - 1);
  text[0] = '\0';
  jvm->failed |= !runtime_read (jvm->process, symbol + jvm->facts[SYMBOL_BODY],
				text, length);
  text[length] = '\0';
  for (char *slash = text; (slash = strchr (slash, '/')) != NULL;)
    *slash = '.';
  return text;
}

/* Print the first type in SIGNATURE as Java writes it, and return the rest. */
static const char *
print_type (FILE *out, const char *signature)
{
  static const char letters[] = "BCDFIJSVZ";
  static const char *const names[]
      = { "byte", "char",  "double", "float",  "int",
	  "long", "short", "void",   "boolean" };
  size_t dimensions = strspn (signature, "[");
  const char *type = signature + dimensions;
  const char *letter = *type != '\0' ? strchr (letters, *type) : NULL;
  const char *end = letter != NULL ? type : strchrnul (type, ';');
  if (letter != NULL)
    fputs (names[letter - letters], out);
  else if (end > type)
    fwrite (type + 1, 1, end - type - 1, out);
  while (dimensions-- > 0)
    fputs ("[]", out);
  return end + (*end != '\0');
}

/* Name the compiled method BLOB as the JVM's own perf map does.  */
static void
name_method (struct jvm *jvm, uint64_t blob)
{
  uint64_t method = member (jvm, blob, NMETHOD_METHOD, WORD);
  uint64_t constant = member (jvm, method, METHOD_CONST, WORD);
  uint64_t pool = member (jvm, constant, CONST_POOL, WORD);
  uint64_t holder = member (jvm, pool, POOL_HOLDER, WORD);
  uint64_t symbols = pool + jvm->facts[POOL_SIZE];
  uint64_t name_at = symbols + WORD * member (jvm, constant, CONST_NAME, 2);
  uint64_t type_at
      = symbols + WORD * member (jvm, constant, CONST_SIGNATURE, 2);

  char class[TEXT_SIZE], name[TEXT_SIZE], signature[TEXT_SIZE];
  read_symbol (jvm, member (jvm, holder, KLASS_NAME, WORD), class);
  read_symbol (jvm, peek (jvm, name_at, WORD), name);
  read_symbol (jvm, peek (jvm, type_at, WORD), signature);
  char *hidden = strstr (class, "+0x");
  if (hidden != NULL)
    *hidden = '/';

  const char *end = strchr (signature, ')');
  FILE *out = jvm->failed || end == NULL
		  ? NULL
		  : fmemopen (jvm->name, sizeof jvm->name, "w");
  if (out == NULL)
    {
      jvm->failed = true;
      return;
    }
  print_type (out, end + 1);
  fprintf (out, " %s.%s(", class, name);
  for (const char *type = signature + 1; type < end;)
    if ((type = print_type (out, type)) < end)
      fputs (", ", out);
  fputc (')', out);
  fclose (out);
}

static bool
locate (struct runtime_process *process, Dwarf_Addr address, Dwfl_Code *code)
{
  struct jvm *jvm = process->state;
  if (jvm == NULL)
    {
      jvm = process->state = xcalloc (1, sizeof *jvm);
      jvm->usable = hotspot_layout (process, jvm->facts);
    }
  jvm->process = process;
  jvm->failed = !jvm->usable;
  jvm->in_heap = false;
  *code = (Dwfl_Code){ 0 };

  uint64_t blob = find_blob (jvm, address);
  if (blob == 0)
    return jvm->in_heap;
  uint64_t size = member (jvm, blob, BLOB_SIZE, 4);
  uint64_t words = member (jvm, blob, BLOB_FRAME_SIZE, 4);
  if (address - blob >= size
      || !hotspot_string (process, member (jvm, blob, BLOB_NAME, WORD),
			  jvm->name, 64))
    return true;
  bool method = strcmp (jvm->name, "nmethod") == 0
		|| strcmp (jvm->name, "native nmethod") == 0;
  if (method)
    name_method (jvm, blob);
  if (jvm->failed)
    return true;

  *code = (Dwfl_Code){ .start = blob, .end = blob + size, .name = jvm->name };
  /* Stubs that are lumped together give no size.  */
  if (words < MAX_FRAME_WORDS && (words != 0 || method))
    {
      code->frame = DWFL_CODE_FIXED;
      code->frame_size = words * WORD;
    }
  return true;
}

static void
describe (GElf_Half machine __attribute__ ((unused)),
	  Dwarf_Addr address __attribute__ ((unused)), Dwfl_Code *code)
{
  if (code->bytes == NULL)
    return;

  /* An interpreted method takes its variables from its caller's frame, and
     keeps where that ended.  The adapters between the two kinds of method move
     the return address about.  */
  if (strcmp (code->name, "Interpreter") == 0)
    {
      code->flags = DWFL_CODE_PUSHES_RETURNS;
      code->frame = DWFL_CODE_POINTER;
      code->saved_sp = -WORD;
    }
  else if (startswith (code->name, "vtable "))
    code->frame = DWFL_CODE_FIXED;
  else if (strstr (code->name, " adapters") != NULL)
    code->frame = DWFL_CODE_OPAQUE;
}

const struct runtime hotspot_runtime = {
  .files = { "libjvm.so*" },
  /* Releases before 17 do not have the last of these.  */
  .setting
  = { "JAVA_TOOL_OPTIONS",
      "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions "
      "-XX:+DumpPerfMapAtExit",
      true },
  .live_helps = true,
  .callers_advice = N_ ("Run java with -XX:+PreserveFramePointer."),
  .names_advice
  = N_ ("Run java with -XX:+UnlockDiagnosticVMOptions "
	"-XX:+DumpPerfMapAtExit,\nor run 'jcmd PID Compiler.perfmap'."),
  .locate = locate,
  .describe = describe,
};
