/* Splitting x86 instructions into their fields.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <endian.h>
#include <string.h>
#include "x86_decode.h"

/* What follows each opcode:
     .  nothing		m  ModRM
     b  8 bits		B  ModRM and 8 bits
     z  16 or 32 bits	Z  ModRM and 16 or 32 bits
     w  16 bits		v  16, 32 or 64 bits
     e  24 bits		o  an address
     j  32 bits		f  a far pointer
     t  as B for test, else as m	T  likewise with Z
     p  it is a prefix	x  it is invalid  */
/* clang-format off */
static const char operands[2][257] = {
  "mmmmbz..mmmmbz.x" "mmmmbz..mmmmbz.." "mmmmbzp.mmmmbzp." "mmmmbzp.mmmmbzp."
  "................" "................" "..mmppppzZbB...." "bbbbbbbbbbbbbbbb"
  "BZBBmmmmmmmmmmmm" "..........f....." "oooo....bz......" "bbbbbbbbvvvvvvvv"
  "BBw.mmBZe.w..b.." "mmmmbbx.mmmmmmmm" "bbbbbbbbjjfb...." "p.pp..tT......mm",

  "mmmmx.....x.xm.B" "mmmmmmmmmmmmmmmm" "mmmmxxxxmmmmmmmm" "......x.xxxxxxxx"
  "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
  "jjjjjjjjjjjjjjjj" "mmmmmmmmmmmmmmmm" "...mBmmm...mBmmm" "mmmmmmmmmmBmmmmm"
  "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm",
};

/* The general registers that each opcode changes:
     r  ModRM's reg	m  its r/m	x  both, and ax
     o  the one in the opcode	(capitals: the same, but a byte of it)
     a  ax		d  dx		c  cx
     s  ax, cx, si and di	i  ax, bx, cx and dx
     ?  it depends on more than the opcode  */
static const char results[2][257] = {
  "MmRraa..MmRraa.." "MmRraa..MmRraa.." "MmRraa.aMmRraa.a" "MmRraa.a.......a"
  "oooooooooooooooo" "........oooooooo" "...r.....r.rssss" "................"
  "????..XxMmRrmr.m" "ooooooooad.....a" "aa..ssss..ssssss" "OOOOOOOOoooooooo"
  "Mm..rrMm.....a.." "MmMmaa.a.......?" "ccc.aa......aa.." "......??......??",

  "m?rr............" "..............?." "mm..........??.." ".iii............"
  "rrrrrrrrrrrrrrrr" "r..............." "................" "........??....?."
  "................" "MMMMMMMMMMMMMMMM" "..i.mm.....mmm?r" "Xxrmrrrrr.?mrrrr"
  "Xx...r.?oooooooo" ".......r........" "................" "................",
};
/* clang-format on */

typedef struct
{
  const uint8_t *bytes;
  size_t size;
  size_t at; /* Passes SIZE if the instruction is cut short.  */
} Cursor;

static uint8_t
peek (const Cursor *cursor)
{
  return cursor->at < cursor->size ? cursor->bytes[cursor->at] : 0;
}

static uint8_t
take (Cursor *cursor)
{
  uint8_t byte = peek (cursor);
  cursor->at++;
  return byte;
}

/* The shape of the next instruction cannot be predicted, so here and below the
   common shapes take no branches of their own.  */
static inline int64_t
take_signed (Cursor *cursor, unsigned int size)
{
  uint64_t value = 0;
  if (likely (cursor->at + sizeof value <= cursor->size))
    value = le64toh (*(uint64_t *) memcpy (&value, cursor->bytes + cursor->at,
					   sizeof value));
  else
    for (size_t i = 0; i < size && cursor->at + i < cursor->size; i++)
      value |= (uint64_t) cursor->bytes[cursor->at + i] << 8 * i;
  cursor->at += size;
  unsigned int unused = -8 * size % 64;
  return (int64_t) (value << unused) >> unused & -(int64_t) (size != 0);
}

/* Return whether there is an address size prefix.  */
static bool
take_prefixes (Cursor *cursor, bool is64, X86_Insn *insn)
{
  bool short_address = false;
  for (;; cursor->at++)
    {
      uint8_t byte = peek (cursor);
      bool rex = is64 & ((byte & 0xf0) == 0x40);
      insn->rex = byte & -rex;
      cursor->at += rex;
      byte = peek (cursor);
      if (unlikely (is64 & ((byte & 0xf0) == 0x40)))
	{
	  cursor->at--;
	  continue;
	}
      if (likely (operands[0][byte] != 'p'))
	return short_address;
      insn->rex = 0;
      insn->operand16 |= byte == 0x66;
      short_address |= byte == 0x67;
      insn->odd_address |= byte == 0x64 || byte == 0x65 || byte == 0x67;
      if (byte == 0xf2 || byte == 0xf3)
	insn->repeat = byte;
    }
}

/* The first byte of these prefixes is also an older opcode, and the next is
   one that would be an invalid ModRM for that.  */
static bool
is_vex (uint8_t first, uint8_t next, bool is64)
{
  if (first == 0x8f)
    return (next & 0x1f) >= 8;
  return ((first == 0xc4 || first == 0xc5 || first == 0x62)
	  && (is64 || next >= 0xc0));
}

static void
take_vex (Cursor *cursor, uint8_t first, bool is64, X86_Insn *insn)
{
  static const uint8_t repeats[4] = { 0, 0, 0xf3, 0xf2 };
  uint8_t byte = take (cursor);
  uint8_t rex = (byte >> 5) ^ 7;
  if (first == 0xc5)
    {
      insn->map = 1;
      rex &= 4;
    }
  else
    {
      insn->map = byte & (first == 0x62 ? 7 : 0x1f);
      byte = take (cursor);
      rex |= byte >> 7 << 3;
    }
  if (first == 0x62)
    take (cursor);
  insn->vex = true;
  insn->rex = is64 ? rex : 0;
  insn->vvvv = ((byte >> 3) ^ 15) & (is64 ? 15 : 7);
  insn->repeat = repeats[byte & 3];
}

/* Return the opcode's letter, as in OPERANDS.  */
static char
take_opcode (Cursor *cursor, bool is64, X86_Insn *insn)
{
  uint8_t byte = take (cursor);
  if (is_vex (byte, peek (cursor), is64))
    {
      take_vex (cursor, byte, is64, insn);
      byte = take (cursor);
    }
  else if (byte == 0x0f)
    {
      insn->map = 1;
      byte = take (cursor);
      if (byte == 0x38 || byte == 0x3a)
	{
	  insn->map = byte == 0x38 ? 2 : 3;
	  byte = take (cursor);
	}
    }
  insn->opcode = byte;

  static const char by_map[] = "xxmBxmmxBmZ";
  if (insn->map == 1 || (insn->map == 0 && !insn->vex))
    return operands[insn->map][byte];
  return insn->map < sizeof by_map - 1 ? by_map[insn->map] : 'x';
}

static void
take_modrm (Cursor *cursor, bool is64, bool address16, X86_Insn *insn)
{
  uint8_t modrm = take (cursor);
  unsigned int mod = modrm >> 6;
  unsigned int rm = modrm & 7;
  insn->reg = (modrm >> 3 & 7) | (insn->rex & 4) << 1;
  insn->memory = mod != 3;
  if (address16 && insn->memory)
    {
      insn->disp = take_signed (cursor, mod == 0 && rm == 6 ? 2 : mod);
      return;
    }

  bool has_sib = insn->memory & (rm == X86_SP);
  if (has_sib)
    {
      uint8_t sib = take (cursor);
      unsigned int index = (sib >> 3 & 7) | (insn->rex & 2) << 2;
      if (index != X86_SP)
	insn->index = index;
      rm = sib & 7;
    }
  if ((mod == 0) & (rm == X86_BP))
    {
      insn->base = is64 && !has_sib ? X86_IP : X86_NONE;
      insn->disp = take_signed (cursor, 4);
      return;
    }
  insn->base = rm | (insn->rex & 1) << 3;
  insn->disp = take_signed (cursor, "\0\1\4"[mod]);
}

static unsigned int
immediate_size (char form, unsigned int address_size, const X86_Insn *insn)
{
  static const uint8_t sizes[128]
      = { ['b'] = 1, ['B'] = 1, ['w'] = 2, ['e'] = 3, ['j'] = 4, ['z'] = 4,
	  ['Z'] = 4, ['v'] = 4, ['f'] = 6, ['t'] = 1, ['T'] = 4 };
  bool wide = insn->rex & 8;
  unsigned int size = sizes[(int) form];
  if (form == 'o')
    return address_size;
  if ((form == 'v') & wide)
    return 8;
  if ((form | 0x20) == 't' && (insn->reg & 7) >= 2)
    return 0;
  return insn->operand16 && !wide && size >= 4 && form != 'j' ? size - 2
							      : size;
}

static bool
is_only_32_bit (uint8_t opcode)
{
  static const bool others[256]
      = { [0x60] = true, [0x61] = true, [0x82] = true, [0x9a] = true,
	  [0xce] = true, [0xd4] = true, [0xd5] = true, [0xea] = true };
  return ((opcode & 0xc6) == 6) | others[opcode];
}

bool
x86_decode (const uint8_t *bytes, size_t size, bool is64, X86_Insn *insn)
{
  Cursor cursor = { bytes, size, 0 };
  *insn = (X86_Insn){ .base = X86_NONE, .index = X86_NONE };
  unsigned int address_size
      = (is64 ? 8 : 4) >> take_prefixes (&cursor, is64, insn);
  char form = take_opcode (&cursor, is64, insn);
  if (form == 'x' || (is64 && insn->map == 0 && is_only_32_bit (insn->opcode)))
    return false;
  static const bool has_modrm[128] = {
    ['m'] = true, ['B'] = true, ['Z'] = true, ['t'] = true, ['T'] = true
  };
  if (has_modrm[(int) form])
    take_modrm (&cursor, is64, address_size == 2, insn);
  insn->imm = take_signed (&cursor, immediate_size (form, address_size, insn));
  insn->length = cursor.at;
  return cursor.at <= size && cursor.at <= X86_MAX_LENGTH;
}

/* The letter for a '?' in the first map of RESULTS.  */
static char
group_result (const X86_Insn *insn)
{
  unsigned int operation = insn->reg & 7;
  char rm = insn->opcode & 1 ? 'm' : 'M';
  switch (insn->opcode)
    {
    case 0xdf: /* fnstsw */
      return !insn->memory && operation == 4 ? 'a' : '.';
    case 0xf6:
    case 0xf7: /* test; not, neg; mul, div */
      return operation < 2 ? '.' : operation < 4 ? rm : 'D';
    case 0xfe:
    case 0xff: /* inc, dec */
      return operation < 2 ? rm : '.';
    default: /* All but cmp.  */
      return operation == 7 ? '.' : rm;
    }
}

/* The letter for a '?' in the second.  */
static char
escape_result (const X86_Insn *insn)
{
  unsigned int operation = insn->reg & 7;
  switch (insn->opcode)
    {
    case 0x01: /* xgetbv, rdtscp, rdpkru */
      return 'C';
    case 0x1e: /* rdssp */
      return operation == 1 ? 'm' : '.';
    case 0x7e: /* movd */
      return insn->repeat == 0 ? 'm' : '.';
    case 0xae: /* rdfsbase */
      return operation < 2 ? 'm' : '.';
    case 0xba: /* All but bt.  */
      return operation == 4 ? '.' : 'm';
    case 0xc7: /* cmpxchg8b, rdrand */
      return insn->memory ? 'D' : 'm';
    default: /* Conversions to an integer.  */
      return insn->repeat != 0 ? 'r' : '.';
    }
}

/* As in RESULTS, and also D for ax and dx, C for these and cx, v for VEX's
   own operand, and V for that and ModRM's reg.  */
static char
result_letter (const X86_Insn *insn)
{
  uint8_t opcode = insn->opcode;
  switch (insn->map)
    {
    case 0:
      return results[0][opcode] == '?' ? group_result (insn)
				       : results[0][opcode];
    case 1:
      /* With VEX, cmov and set are operations on mask registers.  */
      if (insn->vex && (opcode >> 4 == 4 || opcode >> 4 == 9))
	return opcode == 0x93 ? 'r' : '.';
      return results[1][opcode] == '?' ? escape_result (insn)
				       : results[1][opcode];
    case 2: /* movbe, crc32, adx, BMI */
      if (insn->vex && (opcode == 0xf3 || opcode == 0xf6))
	return opcode == 0xf3 ? 'v' : 'V';
      return opcode >= 0xf0 ? 'r' : '.';
    case 3: /* pextr, pcmpstri, rorx */
      if (opcode >= 0x14 && opcode <= 0x17)
	return 'm';
      return opcode == 0xf0 ? 'r' : (opcode & 0xfd) == 0x61 ? 'c' : '.';
    default:
      return '.';
    }
}

uint32_t
x86_written (const X86_Insn *insn, bool *stores)
{
  const uint32_t ax = CODE_BIT (X86_AX);
  const uint32_t cx = CODE_BIT (X86_CX);
  const uint32_t dx = CODE_BIT (X86_DX);
  char letter = result_letter (insn);
  bool byte = letter == 'M' || letter == 'R' || letter == 'X' || letter == 'O';
  /* Without REX, bytes 4 to 7 are the second ones of registers 0 to 3.  */
  unsigned int mask = byte && insn->rex == 0 ? 3 : 15;
  uint32_t reg = CODE_BIT (insn->reg & mask);
  uint32_t rm = insn->memory ? 0 : CODE_BIT (insn->base & mask);

  *stores = false;
  switch (byte ? letter - 'A' + 'a' : letter)
    {
    case 'r':
      return reg;
    case 'm':
      *stores = insn->memory;
      return rm;
    case 'x':
      *stores = insn->memory;
      return reg | rm | ax;
    case 'o':
      return (CODE_BIT (((insn->opcode & 7) | (insn->rex & 1) << 3) & mask)
	      | (insn->opcode >> 4 == 9 ? ax : 0));
    case 'a':
      return ax;
    case 'c':
      return cx;
    case 'd':
      return dx;
    case 'D':
      return ax | dx;
    case 'C':
      return ax | cx | dx;
    case 'i':
      return ax | cx | dx | CODE_BIT (X86_BX);
    case 's':
      return ax | cx | CODE_BIT (X86_SI) | CODE_BIT (X86_DI);
    case 'v':
      return CODE_BIT (insn->vvvv);
    case 'V':
      return CODE_BIT (insn->vvvv) | reg;
    default:
      return 0;
    }
}
