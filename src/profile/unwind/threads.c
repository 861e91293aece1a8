/* The threads of a recording: their names, and whose they are.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdlib.h>
#include <libeu.h>
#include "threads.h"

#define EXITED_KEPT 256
#define DOUBTFUL_KEPT 4096
/* Past this many, exits must be missing, so new threads are doubtful.  */
#define MAX_THREADS ((size_t) 128 * 1024)

static struct thread **
link_to (const struct threads *threads, pid_t tid)
{
  uint32_t hash = (uint32_t) tid * UINT32_C (0x9e3779b1);
  struct thread **link
      = &threads->buckets[(uint64_t) hash * threads->n_buckets >> 32];
  while (*link != NULL && (*link)->tid != tid)
    link = &(*link)->next;
  return link;
}

struct thread *
threads_find (const struct threads *threads, pid_t tid)
{
  return threads->count == 0 ? NULL : *link_to (threads, tid);
}

static void
grow (struct threads *threads)
{
  struct thread **old = threads->buckets;
  size_t n_old = threads->n_buckets;
  threads->n_buckets = n_old == 0 ? 256 : 2 * n_old;
  threads->buckets = xcalloc (threads->n_buckets, sizeof (struct thread *));
  for (size_t i = 0; i < n_old; i++)
    while (old[i] != NULL)
      {
	struct thread *thread = old[i];
	old[i] = thread->next;
	thread->next = NULL;
	*link_to (threads, thread->tid) = thread;
      }
  free (old);
}

static void
release (struct threads *threads, struct thread *thread)
{
  while (thread != NULL && --thread->references == 0)
    {
      struct thread *leader = thread->leader == thread ? NULL : thread->leader;
      if (leader == NULL)
	threads->freed (threads->arg, thread);
      free (thread);
      thread = leader;
    }
}

static void
unlink_thread (struct threads *threads, struct thread **link)
{
  struct thread *thread = *link;
  *link = thread->next;
  threads->count--;
  thread->leader->others -= thread->leader != thread;
  release (threads, thread);
}

/* Forget THREAD if it is still known.  A main thread stays for the sake of
   its others, and if it has ended, goes with the last of them.  */
static void
forget (struct threads *threads, struct thread *thread)
{
  while (thread != NULL && thread->others == 0)
    {
      struct thread **link = link_to (threads, thread->tid);
      if (*link != thread)
	return;
      struct thread *leader = thread->leader;
      if (leader == thread)
	threads->forgotten (threads->arg, thread);
      /* The caller's reference keeps both alive.  */
      bool ended = leader != thread && leader->exited;
      unlink_thread (threads, link);
      thread = ended ? leader : NULL;
    }
}

/* Put THREAD in QUEUE, which has SIZE slots.  Returns the one it ousts.  */
static struct thread *
enqueue (struct thread_queue *queue, size_t size, struct thread *thread)
{
  if (queue->slots == NULL)
    queue->slots = xcalloc (size, sizeof (struct thread *));
  struct thread *oldest = queue->slots[queue->next];
  queue->slots[queue->next] = thread;
  queue->next = (queue->next + 1) % size;
  thread->references++;
  return oldest;
}

void
threads_exit (struct threads *threads, struct thread *thread)
{
  if (thread->exited)
    return;
  thread->exited = true;
  struct thread *oldest = enqueue (&threads->exited, EXITED_KEPT, thread);
  if (oldest != NULL && oldest->exited)
    forget (threads, oldest);
  release (threads, oldest);
}

void
threads_doubt (struct threads *threads, struct thread *thread)
{
  if (thread->doubtful)
    return;
  thread->doubtful = true;
  struct thread *oldest = enqueue (&threads->doubtful, DOUBTFUL_KEPT, thread);
  if (oldest != NULL && oldest->doubtful)
    forget (threads, oldest);
  release (threads, oldest);
}

void
threads_confirm (struct threads *threads, struct thread *thread)
{
  if (threads->count <= MAX_THREADS)
    thread->doubtful = false;
}

static struct thread *
insert (struct threads *threads, pid_t tid, struct thread *leader)
{
  struct thread *thread = xcalloc (1, sizeof *thread);
  thread->tid = tid;
  thread->references = 1;
  thread->leader = leader != NULL ? leader : thread;
  if (leader != NULL)
    {
      leader->references++;
      leader->others++;
    }

  if (threads->count == threads->n_buckets)
    grow (threads);
  struct thread **link = link_to (threads, tid);
  if (*link != NULL)
    unlink_thread (threads, link);
  thread->next = *link;
  *link = thread;
  if (++threads->count > MAX_THREADS)
    threads_doubt (threads, thread);
  return thread;
}

struct thread *
threads_add (struct threads *threads, pid_t pid, pid_t tid)
{
  if (pid == tid)
    return insert (threads, tid, NULL);
  struct thread *leader = threads_find (threads, pid);
  if (leader == NULL || leader->leader != leader)
    leader = insert (threads, pid, NULL);
  return insert (threads, tid, leader);
}

void
threads_sweep (struct threads *threads,
	       bool (*gone) (void *arg, const struct thread *thread))
{
  for (size_t i = 0; i < threads->n_buckets; i++)
    for (struct thread **link = &threads->buckets[i]; *link != NULL;)
      if (gone == NULL || gone (threads->arg, *link))
	unlink_thread (threads, link);
      else
	link = &(*link)->next;
}

static void
free_queue (struct threads *threads, struct thread_queue *queue, size_t size)
{
  for (size_t i = 0; queue->slots != NULL && i < size; i++)
    release (threads, queue->slots[i]);
  free (queue->slots);
}

void
threads_free (struct threads *threads)
{
  free_queue (threads, &threads->exited, EXITED_KEPT);
  free_queue (threads, &threads->doubtful, DOUBTFUL_KEPT);
  threads_sweep (threads, NULL);
  free (threads->buckets);
}
