/* One question to debuginfod servers, which can be broken off.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <libeu.h>
#include <system.h>
#include "../common/hex.h"
#include "query.h"

/* A pipe carries this in one piece.  */
struct answer
{
  int error;
  char path[PIPE_BUF - sizeof (int)];
};

#ifdef ENABLE_LIBDEBUGINFOD
# include "debuginfod.h"

# define CALL(library, name) ((__typeof__ (name) *) dlsym (library, # name))

/* As in libdw, only a run that needs it pays for loading libcurl.  */
static void *
load_library (void)
{
  return dlopen (DEBUGINFOD_SONAME, RTLD_LAZY);
}

static int
find (void *library, const struct query *query, char **path)
{
  debuginfod_client *client = CALL (library, debuginfod_begin) ();
  const unsigned char *id = query->build_id;
  int length = query->build_id_len;
  if (client == NULL)
    return -ENOMEM;
  if (query->kind == QUERY_EXECUTABLE)
    return CALL (library, debuginfod_find_executable) (client, id, length,
						       path);
  if (query->kind == QUERY_DEBUGINFO)
    return CALL (library, debuginfod_find_debuginfo) (client, id, length,
						      path);

  /* The cache must not answer with another server's refusal.  */
  char name[32];
  snprintf (name, sizeof name, "/probe-%d", (int) getpid ());
  setenv (DEBUGINFOD_RETRY_LIMIT_ENV_VAR, "0", 1);
  return CALL (library, debuginfod_find_source) (client, id, length, name,
						 path);
}
#else
# define load_library() NULL
# define find(library, query, path) ((void) (library), (void) (query), -ENOSYS)
#endif

static void __attribute__ ((noreturn))
run_child (void *library, const struct query *query, const char *urls, int fd)
{
  /* What a signal means is for the parent to say.  */
  sigset_t all;
  sigfillset (&all);
  sigprocmask (SIG_BLOCK, &all, NULL);
  prctl (PR_SET_PDEATHSIG, SIGKILL);

  setenv ("DEBUGINFOD_URLS", urls, 1);
  char *path = NULL;
  int result = find (library, query, &path);
  struct answer answer = { .error = MIN (result, 0) };
  snprintf (answer.path, sizeof answer.path, "%s", path ?: "");
  write_retry (fd, &answer, sizeof answer);
  _exit (0);
}

int
query_start (struct query *query, const char *urls)
{
  void *library = load_library ();
  if (library == NULL)
    return -ENOSYS;
  int ends[2];
  if (pipe2 (ends, O_CLOEXEC) != 0)
    return -errno;

  query->child = fork ();
  if (query->child == 0)
    run_child (library, query, urls, ends[1]);
  int result = query->child < 0 ? -errno : 0;
  close (ends[1]);
  query->answer_fd = ends[0];
  if (result != 0)
    close (ends[0]);
  return result;
}

static void
reap (const struct query *query)
{
  close (query->answer_fd);
  TEMP_FAILURE_RETRY (waitpid (query->child, NULL, 0));
}

int
query_finish (struct query *query)
{
  struct answer answer;
  if (TEMP_FAILURE_RETRY (read (query->answer_fd, &answer, sizeof answer))
      != sizeof answer)
    answer.error = -ECHILD;
  reap (query);
  if (answer.error != 0)
    return answer.error;
  int fd = open (answer.path, O_RDONLY | O_CLOEXEC);
  return fd >= 0 ? fd : -errno;
}

/* libdebuginfod writes to CACHE/BUILD-ID/KIND.XXXXXX, and its cleaning of the
   cache passes over such names.  */
static void
remove_partial_file (const struct query *query)
{
  char *id = xmalloc (2 * query->build_id_len + 1);
  hex_string (id, query->build_id, query->build_id_len);
  char *partial = xasprintf ("*/%s/*.??????", id);
  char *descriptors = xasprintf ("/proc/%d/fd/*", (int) query->child);

  glob_t links = { 0 };
  glob (descriptors, GLOB_NOSORT, NULL, &links);
  for (size_t i = 0; i < links.gl_pathc; i++)
    {
      char *path = realpath (links.gl_pathv[i], NULL);
      if (path != NULL && fnmatch (partial, path, 0) == 0)
	unlink (path);
      free (path);
    }
  globfree (&links);
  free (descriptors);
  free (partial);
  free (id);
}

void
query_cancel (struct query *query)
{
  remove_partial_file (query);
  kill (query->child, SIGKILL);
  reap (query);
}
