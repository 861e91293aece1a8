/* A libFuzzer target for the reader of perf.data.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "read-input.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  return read_input (INPUT_PERF, data, size);
}
