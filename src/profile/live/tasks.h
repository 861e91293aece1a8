/* Finding the threads and descendants of processes in /proc.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_TASKS_H
#define PROFILE_LIVE_TASKS_H 1

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef void task_callback (pid_t pid, pid_t tid, void *arg);

/* Call VISIT for each thread of the processes of the COUNT threads in PIDS
   and of their descendants, except for our own.  Returns 0, or an errno if
   some could not be listed.  */
int for_each_task (const pid_t *pids, size_t count, task_callback *visit,
		   void *arg);

/* Likewise for the control group whose directory is PATH, and those below.  */
void for_each_task_in (const char *path, task_callback *visit, void *arg);

/* Likewise for the whole machine.  */
void for_every_task (task_callback *visit, void *arg);

/* Return whether TID is neither a zombie nor a thread of the kernel.  */
bool task_is_user (pid_t tid);

#define TASK_NAME_SIZE 64

/* Store the name of thread TID in NAME, and return whether it has one.  */
bool task_name (pid_t tid, char name[TASK_NAME_SIZE]);

/* Return the process of the thread TID, or -1 with errno set.  */
pid_t process_of (pid_t tid);

/* Return whether /proc is that of our own PID namespace.  */
bool proc_is_ours (void);

#endif /* tasks.h */
