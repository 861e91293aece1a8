/* Test dwfl_stitcher_* on made-up stacks.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#undef NDEBUG
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include ELFUTILS_HEADER (dwfl)

#define MAX 64

/* A stack is spelt with a letter for each frame, from the root.  Frames have
   one size, so that a letter's place gives its sp.  */
struct stack
{
  Dwarf_Addr pcs[MAX];
  Dwfl_Frame_Detail details[MAX];
  size_t depth;
};

static struct stack
spell (const char *text)
{
  struct stack stack = { .depth = 0 };
  for (size_t i = strlen (text); i-- > 0 && text[i] != '.'; stack.depth++)
    {
      stack.pcs[stack.depth] = (unsigned char) text[i];
      stack.details[stack.depth] = (Dwfl_Frame_Detail){
	.sp = 0x8000 - 16 * i,
	.source = DWFL_UNWOUND_EH_CFI,
	.activation = text[i] == 'S',
      };
    }
  return stack;
}

static void
remember (Dwfl_Stitcher *stitcher, pid_t tid, const char *text)
{
  struct stack stack = spell (text);
  dwfl_stitcher_remember (stitcher, tid, stack.pcs, stack.details,
			  stack.depth);
}

/* Complete CUT, where dots stand for the missing frames, to at most LIMIT
   frames.  Return whether that worked, in which case it must give WHOLE.  */
static bool
completes (Dwfl_Stitcher *stitcher, pid_t tid, const char *cut,
	   const char *whole, size_t limit)
{
  struct stack stack = spell (cut);
  size_t depth = dwfl_stitcher_complete (stitcher, tid, stack.pcs,
					 stack.details, stack.depth, limit);
  struct stack expected = spell (depth > 0 ? whole : cut);
  assert (depth == 0 || depth == expected.depth);
  for (size_t i = 0; i < expected.depth; i++)
    assert (stack.pcs[i] == expected.pcs[i]
	    && stack.details[i].sp == expected.details[i].sp
	    && stack.details[i].source == expected.details[i].source
	    && stack.details[i].activation == expected.details[i].activation);
  return depth > 0;
}

static void
test_overlap (Dwfl_Stitcher *s)
{
  assert (!completes (s, 1, "...defgx", "", MAX));
  remember (s, 1, "aScdefgh");
  assert (completes (s, 1, "...defgx", "aScdefgx", MAX));
  assert (completes (s, 1, "..cdefxyz", "aScdefxyz", MAX));

  /* Three frames, the sampled frame, another sp, another thread.  */
  assert (!completes (s, 1, "...defxy", "", MAX));
  assert (!completes (s, 1, "...defg", "", MAX));
  assert (!completes (s, 1, "....defgx", "", MAX));
  assert (!completes (s, 2, "...defgx", "", MAX));

  assert (completes (s, 1, "...defgx", "aScdefgx", 8));
  assert (!completes (s, 1, "...defgx", "", 7));

  dwfl_stitcher_forget (s, 2);
  assert (completes (s, 1, "...defgx", "aScdefgx", MAX));
  dwfl_stitcher_forget (s, 1);
  remember (s, 1, "az");
  assert (!completes (s, 1, "...defgx", "", MAX));
}

static void
test_ambiguity (Dwfl_Stitcher *s)
{
  remember (s, 3, "abcdefghijk");
  remember (s, 3, "aBcdefx");
  /* The overlap has had two callers; one further out now has another.  */
  assert (!completes (s, 3, "..cdefy", "", MAX));
  assert (!completes (s, 3, "......ghijy", "", MAX));

  /* Beyond an ambiguous overlap, only a recent stack is trusted.  */
  remember (s, 3, "abcdefghijk");
  assert (completes (s, 3, "......ghijy", "abcdefghijy", MAX));
  for (int i = 0; i < 100; i++)
    remember (s, 3, "az");
  assert (!completes (s, 3, "......ghijy", "", MAX));

  /* Stacks that stay cut count too.  */
  remember (s, 3, "abcdefghijk");
  for (int i = 0; i < 16; i++)
    assert (!completes (s, 3, "......qrsty", "", MAX));
  assert (!completes (s, 3, "......ghijy", "", MAX));
}

/* Where the thread keeps coming back unseen, one way there proves little.  */
static void
test_doubt (Dwfl_Stitcher *s)
{
  for (pid_t tid = 4; tid <= 5; tid++)
    {
      for (int i = 0; i < 100; i++)
	assert (!completes (s, tid, "..cdefx", "", MAX));
      for (int i = 0; i < 12; i++)
	{
	  assert (!completes (s, tid, "..cdefx", "", MAX));
	  remember (s, tid, tid == 5 && i == 6 ? "aBcdefy" : "abcdefy");
	}
      assert (completes (s, tid, "..cdefx", "abcdefx", MAX) == (tid == 4));
    }
}

/* In these stacks a frame decides all of its callers, so whatever is
   completed must be right, however much has been pushed out.  */
static int
test_cap (size_t max_bytes)
{
  Dwfl_Stitcher *s = dwfl_stitcher_begin (max_bytes);
  assert (s != NULL);
  int completed = 0;
  unsigned int seed = 1;
  for (int i = 0; i < 20000; i++)
    {
      char whole[MAX] = "";
      char cut[MAX];
      pid_t tid = rand_r (&seed) % 5;
      int letter = 'a' + rand_r (&seed) % 20;
      memset (whole, letter, 8 + rand_r (&seed) % 20);
      memcpy (cut, whole, MAX);
      memset (cut, '.', 3);
      completed += completes (s, tid, cut, whole, MAX);
      remember (s, tid, whole);
    }
  dwfl_stitcher_end (s);
  return completed;
}

int
main (void)
{
  Dwfl_Stitcher *stitcher = dwfl_stitcher_begin (0);
  assert (stitcher != NULL);
  test_overlap (stitcher);
  test_ambiguity (stitcher);
  test_doubt (stitcher);
  dwfl_stitcher_end (stitcher);
  dwfl_stitcher_end (NULL);

  assert (test_cap (0) == 20000 - 5 * 20);
  assert (test_cap (256) == 0);
  int some = test_cap (32 << 10);
  assert (some > 0 && some < 19000);

  assert (dwfl_stitcher_begin (1) == NULL && dwfl_errno () != 0);
  return 0;
}
