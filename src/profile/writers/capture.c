/* Writing the frames of a Sysprof capture.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <limits.h>
#include <string.h>
#include <system.h>
#include "../common/clock.h"
#include "capture.h"

#define LOG_CRITICAL 8 /* As in GLib.  */
#define FILE_PATH_SIZE 256
#define FILE_CHUNK_SIZE ((size_t) 32 * 1024)

static void
put (struct capture *capture, const void *data, size_t size)
{
  memcpy (capture->frame + capture->size, data, size);
  capture->size += size;
}

static void
pad_to (struct capture *capture, size_t size)
{
  memset (capture->frame + capture->size, 0, size - capture->size);
  capture->size = size;
}

void
capture_put16 (struct capture *capture, uint16_t value)
{
  value = capture->swap ? bswap_16 (value) : value;
  put (capture, &value, sizeof value);
}

void
capture_put32 (struct capture *capture, uint32_t value)
{
  value = capture->swap ? bswap_32 (value) : value;
  put (capture, &value, sizeof value);
}

void
capture_put64 (struct capture *capture, uint64_t value)
{
  value = capture->swap ? bswap_64 (value) : value;
  put (capture, &value, sizeof value);
}

void
capture_put_addresses (struct capture *capture, const uint64_t *addresses,
		       size_t count)
{
  if (capture->swap)
    for (size_t i = 0; i < count; i++)
      capture_put64 (capture, addresses[i]);
  else if (count != 0)
    put (capture, addresses, count * sizeof *addresses);
}

void
capture_put_string (struct capture *capture, const char *text)
{
  put (capture, text, strnlen (text, PATH_MAX));
  put (capture, "", 1);
}

void
capture_header (struct capture *capture, uint64_t time, int64_t date)
{
  time_t seconds = (date > 0 ? date : clock_ns (CLOCK_REALTIME)) / SECOND;
  struct tm fields;
  char text[64] = "";
  if (gmtime_r (&seconds, &fields) != NULL)
    strftime (text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &fields);

  capture->size = 0;
  capture_put32 (capture, SYSPROF_MAGIC);
  pad_to (capture, SYSPROF_HEADER_DATE);
  capture->frame[SYSPROF_HEADER_VERSION] = 1;
  capture->frame[SYSPROF_HEADER_FLAGS] = BYTE_ORDER == LITTLE_ENDIAN;
  put (capture, text, sizeof text);
  capture_put64 (capture, time);
  /* With no end time, readers take that of the last frame.  */
  pad_to (capture, SYSPROF_HEADER_SIZE);
  fwrite (capture->frame, capture->size, 1, capture->out);
}

void
capture_begin (struct capture *capture, int type, const struct event *event)
{
  capture->size = SYSPROF_FRAME_CPU;
  capture_put16 (capture, event->cpu);
  capture_put32 (capture, event->pid);
  capture_put64 (capture, event->time);
  pad_to (capture, SYSPROF_FRAME_BODY);
  capture->frame[SYSPROF_FRAME_TYPE] = type;
}

void
capture_end (struct capture *capture)
{
  size_t size = (capture->size + 7) & ~(size_t) 7;
  pad_to (capture, size);
  capture->size = 0;
  capture_put16 (capture, size);
  fwrite (capture->frame, size, 1, capture->out);
}

static void
put_field (struct capture *capture, const char *text, size_t size)
{
  size_t end = capture->size + size;
  capture_put_string (capture, text);
  pad_to (capture, end);
}

void
capture_log (struct capture *capture, const struct event *event,
	     const char *domain, const char *text)
{
  capture_begin (capture, SYSPROF_LOG, event);
  capture_put16 (capture, LOG_CRITICAL);
  pad_to (capture, SYSPROF_FRAME_BODY + 8);
  put_field (capture, domain, SYSPROF_LOG_DOMAIN_SIZE);
  capture_put_string (capture, text);
  capture_end (capture);
}

void
capture_file (struct capture *capture, const struct event *event,
	      const char *path, FILE *file, size_t limit)
{
  for (bool last = false; !last;)
    {
      char data[FILE_CHUNK_SIZE];
      size_t size = fread (data, 1, MIN (limit, sizeof data), file);
      limit -= size;
      last = size < sizeof data;
      capture_begin (capture, SYSPROF_FILE, event);
      /* The flag is the first bit-field of its word.  */
      capture_put16 (capture, last << (BYTE_ORDER == LITTLE_ENDIAN ? 0 : 15));
      capture_put16 (capture, size);
      put_field (capture, path, FILE_PATH_SIZE);
      put (capture, data, size);
      capture_end (capture);
    }
}
