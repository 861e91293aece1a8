/* Which late readings of a stack are believed.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#undef NDEBUG
#include <assert.h>
#include <stdlib.h>

#include "../../src/profile/complete/history.h"

enum
{
  PERIOD = 1000000,
  SAMPLES = 5000,
  CUT = 6,
  DEPTH = 10,
};

/* A thread is under one caller for A microseconds, and then under another for
   B.  A reading comes LAG after its sample, or else is prompt.  */
struct model
{
  uint64_t a, b, lag;
  int prompt_percent;
  bool b_sleeps;
};

struct outcome
{
  int right, wrong;
};

static bool
is_in_b (const struct model *model, uint64_t time)
{
  return time / 1000 % (model->a + model->b) >= model->a;
}

static bool
accepts (struct history *history, uint64_t time, struct late_copy late,
	 bool under_b)
{
  static const struct counter clock = { .nanoseconds = true };
  struct event event = { .time = time };
  event.sample
      = (struct sample){ .counter = &clock, .period = PERIOD, .late = late };
  Dwarf_Addr pcs[DEPTH];
  Dwfl_Frame_Detail details[DEPTH];
  for (size_t i = 0; i < DEPTH; i++)
    {
      pcs[i] = i == DEPTH - 2 && under_b ? 0x2000 : 0x1000 + i;
      details[i] = (Dwfl_Frame_Detail){ .sp = 0x8000 + 16 * i };
    }
  struct stack stack
      = { .event = &event, .pcs = pcs, .details = details, .depth = CUT };
  history_sample (history, &event);
  return history_accepts (history, &stack, DEPTH);
}

static struct outcome
simulate (struct model model)
{
  struct outcome outcome = { 0, 0 };
  struct history history = { .depth = 0 };
  unsigned int seed = 1;
  uint64_t cpu_time = 0;
  for (int i = 0; i < SAMPLES; i++)
    {
      cpu_time += PERIOD - 50000 + rand_r (&seed) % 100000;
      uint64_t time = cpu_time;
      if (model.b_sleeps)
	time += cpu_time / (model.a * 1000) * model.b * 1000;
      bool prompt = rand_r (&seed) % 100 < model.prompt_percent;
      uint64_t read_at = time + (prompt ? 0 : model.lag * 1000);
      bool seen = is_in_b (&model, read_at);
      struct late_copy late = { .time = read_at + 1, .prompt = prompt };
      if (accepts (&history, time, late, seen))
	++*(seen == is_in_b (&model, time) ? &outcome.right : &outcome.wrong);
    }
  history_free (&history);
  return outcome;
}

int
main (void)
{
  /* Whatever the timing, at most 1% are wrong.  */
  static const uint64_t times[] = { 20, 110, 310, 1300, 2700, 9000, 20000 };
  const size_t count = sizeof times / sizeof *times;
  for (size_t i = 0; i < count * count; i++)
    for (int percent = 30; percent < 100; percent += 30)
      for (uint64_t lag = 70; lag < 3000; lag *= 6)
	for (int sleeps = 0; sleeps < 2; sleeps++)
	  {
	    struct outcome got = simulate ((struct model){
		times[i / count], times[i % count], lag, percent, sleeps });
	    assert (got.wrong * 100 <= got.right + got.wrong);
	    assert (got.right * 100 >= SAMPLES * (percent - 3));
	  }

  /* With no prompt reading at all, a slow change costs one sample...  */
  struct outcome got
      = simulate ((struct model){ 50000, 50000, 200, 0, false });
  assert (got.wrong == 0 && got.right * 100 >= SAMPLES * 95);
  /* ...and neither quick changes nor sleep are mistaken for none.  */
  got = simulate ((struct model){ 300, 300, 200, 0, false });
  assert (got.wrong == 0);
  got = simulate ((struct model){ 100, 1000, 200, 0, true });
  assert (got.wrong == 0);
  return 0;
}
