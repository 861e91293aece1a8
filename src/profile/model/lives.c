/* When each process began and ended, and whose child it is.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <string.h>
#include <system.h>
#include "../common/array.h"
#include "../common/clock.h"
#include "lives.h"

/* A process is still sampled for a moment after its exit is reported.  */
#define AFTERLIFE SECOND
#define MIN_PRUNED 1024
/* Past this many, exits must be missing.  */
#define MAX_SURVIVORS 65536
#define MAX_ANCESTORS 64

#define UNKNOWN_START 0
#define UNKNOWN_END UINT64_MAX

struct life
{
  struct span span;
  pid_t pid, parent;
  uint32_t index; /* In the draft, or NO_INDEX.  */
  char name[20];
};

static struct life *
life_of (struct lives *lives, pid_t pid)
{
  bool added;
  uint32_t id = intern (&lives->by_pid, &pid, sizeof pid, &added);
  struct life *life = intern_value (&lives->by_pid, id);
  if (added)
    *life = (struct life){ .span = { UNKNOWN_START, UNKNOWN_END },
			   .pid = pid,
			   .index = NO_INDEX };
  return life;
}

/* Forget the processes that had ended well before NOW.  */
static void
prune (struct lives *lives, uint64_t now)
{
  struct intern old = lives->by_pid;
  lives->by_pid = (struct intern){ .value_size = sizeof (struct life) };
  for (uint32_t i = 0; i < old.count; i++)
    {
      const struct life *life = intern_value (&old, i);
      bool gone = now > life->span.end && now - life->span.end > AFTERLIFE;
      if (!gone && (life->index != NO_INDEX || old.count - i < MAX_SURVIVORS))
	*life_of (lives, life->pid) = *life;
    }
  lives->survivors = lives->by_pid.count;
  intern_clear (&old);
}

static void
make_room (struct lives *lives, uint64_t now)
{
  if (lives->by_pid.count == 0
      || lives->by_pid.count > 2 * lives->survivors + MIN_PRUNED)
    prune (lives, now);
}

static void
end_life (struct life *life, struct draft *draft, uint64_t time)
{
  life->span.end = MAX (time, life->span.start);
  if (life->index != NO_INDEX)
    draft->profile.processes[life->index].end = life->span.end;
}

static void
begin_life (struct lives *lives, struct draft *draft,
	    const struct event *event)
{
  struct life *life = life_of (lives, event->pid);
  if (life->span.end == UNKNOWN_END)
    end_life (life, draft, event->time);
  *life = (struct life){ .span = { event->time, UNKNOWN_END },
			 .pid = event->pid,
			 .parent = event->parent.pid,
			 .index = NO_INDEX };
  const struct life *parent
      = intern_find (&lives->by_pid, &life->parent, sizeof life->parent);
  if (parent != NULL)
    stpcpy (life->name, parent->name);
}

void
lives_event (struct lives *lives, struct draft *draft,
	     const struct event *event)
{
  if (event->pid <= 0)
    return;
  make_room (lives, event->time);
  bool leader = event->pid == event->tid;
  if (event->type == EVENT_FORK && leader && event->parent.pid != event->pid)
    begin_life (lives, draft, event);
  else if (event->type == EVENT_COMM && leader)
    {
      struct life *life = life_of (lives, event->pid);
      snprintf (life->name, sizeof life->name, "%s", event->comm.name);
      /* A recorder follows its command from the exec on.  */
      if (event->comm.exec && life->span.start == UNKNOWN_START
	  && life->index == NO_INDEX)
	life->span.start = event->time;
      if (event->comm.exec)
	end_life (life, draft, UNKNOWN_END);
    }
  else if (event->type == EVENT_EXIT)
    {
      /* Other threads may outlive the main one.  */
      struct life *life = life_of (lives, event->pid);
      if (leader || life->span.end < event->time)
	end_life (life, draft, event->time);
    }
}

/* Put LIFE into DRAFT, after up to so many of its ANCESTORS.  */
static uint32_t
enter (struct lives *lives, struct draft *draft, struct life *life,
       int ancestors)
{
  if (life->index != NO_INDEX)
    return life->index;

  uint32_t parent_index = NO_INDEX;
  struct life *parent
      = intern_find (&lives->by_pid, &life->parent, sizeof life->parent);
  if (life->parent > 0 && parent != NULL && ancestors > 0
      && parent->span.start <= life->span.start)
    parent_index = enter (lives, draft, parent, ancestors - 1);

  /* PIDs that were used again can make a process its own ancestor.  */
  if (life->index == NO_INDEX)
    {
      struct profile *profile = &draft->profile;
      const char *name = draft_text (draft, life->name);
      life->index = profile->n_processes;
      APPENDED (profile->processes, profile->n_processes)
	  = (struct profile_process){ .pid = life->pid,
				      .parent = parent_index,
				      .name = name,
				      .command = name,
				      .start = life->span.start,
				      .end = life->span.end };
    }
  return life->index;
}

uint32_t
lives_process (struct lives *lives, struct draft *draft,
	       const struct stack *stack)
{
  const struct event *event = stack->event;
  make_room (lives, event->time);
  struct life *life = life_of (lives, event->pid);
  if (life->span.end < event->time)
    end_life (life, draft, event->time);

  uint32_t index = enter (lives, draft, life, MAX_ANCESTORS);
  struct profile_process *process = &draft->profile.processes[index];
  if (strcmp (process->name, stack->process_comm) != 0)
    process->command = process->name = draft_text (draft, stack->process_comm);
  if (stack->command_line != NULL
      && strcmp (process->command, stack->command_line) != 0)
    process->command = draft_text (draft, stack->command_line);
  return index;
}

void
lives_leave (struct lives *lives, struct draft *draft, struct span whole,
	     struct span limits)
{
  for (size_t i = 0; i < draft->profile.n_processes; i++)
    {
      struct profile_process *process = &draft->profile.processes[i];
      struct span span = { process->start, process->end };
      if (span.start == UNKNOWN_START)
	span.start = MIN (whole.start, span.end);
      if (span.end == UNKNOWN_END)
	span.end = MAX (whole.end, span.start);
      process->lifetime = span_length (span_clip (span, limits));
    }

  for (uint32_t i = 0; i < lives->by_pid.count; i++)
    ((struct life *) intern_value (&lives->by_pid, i))->index = NO_INDEX;
  prune (lives, whole.end);
}

void
lives_free (struct lives *lives)
{
  intern_clear (&lives->by_pid);
}
