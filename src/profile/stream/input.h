/* The bytes of a file, a pipe or a decompressor, a record at a time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_INPUT_H
#define PROFILE_INPUT_H 1

#include "chunk.h"
#include "overflow.h"
#include "temporary.h"

struct input
{
  const char *name;
  int fd;	/* Or -1 if it is fed through input_room.  */
  bool regular; /* It can be read in any order, and has a size and time.  */
  bool pipe;
  bool spooled;	 /* FD is a temporary copy, and our own.  */
  bool mappable; /* Mapping it has not failed.  */
  uint64_t base; /* Where in the file it starts.  */
  uint64_t size;
  int64_t mtime;

  /* The bytes at hand, which lie in CHUNK, and their place in the input.  */
  const unsigned char *next;
  size_t available;
  uint64_t offset;
  struct chunk *chunk;
  struct chunk_pool pool;
  struct overflow overflow;

  /* If not NULL, called with ARG before more is read, and again and again
     while nothing comes, with WAITING set.  Reading ends if it returns
     false.  */
  bool (*tick) (void *arg, bool waiting);
  void *arg;
  bool progress; /* Show a progress bar.  */
  bool quiet;	 /* Do not print failures.  */
  bool failed;
};

/* Start reading FD, which stays the caller's, or -1.  */
void input_init (struct input *input, int fd, const char *name);

/* Start a quiet second reading of the regular file ORIGINAL, at OFFSET.  */
void input_init_again (struct input *input, const struct input *original,
		       uint64_t offset);

void input_free (struct input *input);

/* Say what is wrong at OFFSET, unless INPUT has already failed, and mark it
   as failed.  Returns false.  */
bool input_fail (struct input *input, uint64_t offset, const char *format, ...)
    __attribute__ ((format (printf, 3, 4)));

/* Check that a mapped file has not shrunk under what was read of it.  */
bool input_intact (struct input *input);

bool input_refill (struct input *input, size_t size);

/* Return the next SIZE bytes, at most MAX_RECORD_SIZE, or NULL if the input
   ends or fails before that.  They last until the next call, or while there
   is a reference to INPUT->chunk.  */
static inline const unsigned char *
input_peek (struct input *input, size_t size)
{
  if (input->available < size && !input_refill (input, size))
    return NULL;
  return input->next;
}

/* Step over SIZE bytes that are at hand.  */
static inline void
input_advance (struct input *input, size_t size)
{
  input->next += size;
  input->available -= size;
  input->offset += size;
}

/* Step over SIZE bytes.  Returns false if there are fewer.  */
bool input_skip (struct input *input, uint64_t size);

/* Return SIZE bytes at OFFSET of a regular file, to be freed, or NULL.  */
unsigned char *input_section (struct input *input, uint64_t offset,
			      size_t size);

/* Return where up to *ROOM bytes can be put after those at hand, which must
   be fewer than MAX_RECORD_SIZE.  Then add their number to AVAILABLE.  */
unsigned char *input_room (struct input *input, size_t *room);

/* Wait for up to TIMEOUT milliseconds, and keep a pipe's writer from having to
   wait too.  Returns false if it has to.  */
bool input_hold (struct input *input, int timeout);

/* Copy the rest of a pipe to a temporary file, and read that instead.  */
bool input_spool (struct input *input);

#endif /* input.h */
