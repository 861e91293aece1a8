/* The layout of Sysprof's captures, and of the streams that it sends us.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SYSPROF_FORMAT_H
#define PROFILE_SYSPROF_FORMAT_H 1

#include <endian.h>
#include <stdbool.h>

/* The header.  All offsets here are in bytes.  */
#define SYSPROF_MAGIC 0xfdca975eu
enum
{
  SYSPROF_HEADER_VERSION = 4,
  SYSPROF_HEADER_FLAGS = 5, /* Bit 0 is set by a little-endian writer.  */
  SYSPROF_HEADER_DATE = 8,  /* 64 bytes of text.  */
  SYSPROF_HEADER_TIME = 72,
  SYSPROF_HEADER_INDEX = 88, /* The file offset of an index frame.  */
  SYSPROF_HEADER_SIZE = 256,
};

/* Return whether HEADER's writer had the other byte order.  */
static inline bool
sysprof_swapped (const unsigned char *header)
{
  return (header[SYSPROF_HEADER_FLAGS] & 1) != (BYTE_ORDER == LITTLE_ENDIAN);
}

/* Every frame starts with its 16-bit size, a multiple of 8.  */
enum
{
  SYSPROF_FRAME_CPU = 2,
  SYSPROF_FRAME_PID = 4,
  SYSPROF_FRAME_TIME = 8,
  SYSPROF_FRAME_TYPE = 16,
  SYSPROF_FRAME_BODY = 24,
  SYSPROF_FRAME_MAX = 65528,
  SYSPROF_LOG_DOMAIN_SIZE = 32,
};

/* Types of frame, with the fields of their bodies.  */
enum
{
  /* u16 count, u16 zero, i32 tid, u64 addresses[count].  */
  SYSPROF_SAMPLE = 2,
  /* u64 start, end, offset, inode; a path; perhaps "@" and a build ID in
     hexadecimal as a second string.  */
  SYSPROF_MAP = 3,
  /* A command line or thread name.  */
  SYSPROF_PROCESS = 4,
  /* i32 child.  It and the frame's PID are both thread IDs.  */
  SYSPROF_FORK = 5,
  SYSPROF_EXIT = 6,
  /* u16 level, u16 zero[3], char domain[32]; a message.  */
  SYSPROF_LOG = 12,
  /* u16 last, u16 size, char path[256], data[size].  */
  SYSPROF_FILE = 13,
  /* u64 size, i32 tid, u32 zero, stack[size], u32 count, u32 abi,
     u64 registers[count].  Only a patched Sysprof writes this, and a later
     one may give the number another meaning.  */
  SYSPROF_STACK = 18,
};

#endif /* sysprof-format.h */
