/* Holding on to mapped files until there is time to read them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_PINS_H
#define PROFILE_LIVE_PINS_H 1

#include "../event.h"

/* A process, and with it the only path to the files of its container, may be
   gone before its events are handled.  A pin is an O_PATH descriptor taken
   as soon as a mapping is heard of, in ways that do no I/O.  */
struct pins;
struct pin;

struct pins *pins_new (void);
void pins_free (struct pins *pins);

/* Pin the file of MAPPING in thread TID.  Returns NULL if it cannot.  */
struct pin *pin_take (struct pins *pins, pid_t tid,
		      const Dwfl_Mapping *mapping);

/* Return a new descriptor for reading PIN's file, or -1.  This may block.  */
int pin_open (const struct pin *pin);

/* Undo pin_take, from any thread.  */
void pin_drop (struct pins *pins, struct pin *pin);

#endif /* pins.h */
