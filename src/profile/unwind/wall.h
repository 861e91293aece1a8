/* Accounting for all of each thread's time, on the CPU and off it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_WALL_H
#define PROFILE_WALL_H 1

#include "processes.h"

/* Switches say how long a thread was in each state, and samples say where.
   This takes both, and gives stacks whose periods are those times.  */
struct wall;

/* Takes a STACK that lacks its names and its Dwfl, which are THREAD's.  */
typedef void wall_callback (void *arg, struct thread *thread,
			    struct stack *stack);

struct wall *wall_new (struct processes *processes, wall_callback *deliver,
		       void *arg);
void wall_free (struct wall *wall);

/* Take any EVENT but a sample, before the tracker hears of it.  */
void wall_event (struct wall *wall, const struct event *event);

void wall_stack (struct wall *wall, const struct stack *stack);

/* Deliver all time up to the latest event, including waits that go on.  */
void wall_settle (struct wall *wall);

#endif /* wall.h */
