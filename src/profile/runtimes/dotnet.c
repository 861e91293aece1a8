/* .NET, whose code keeps frame pointers.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <system.h>
#include "runtime.h"

const struct runtime dotnet_runtime = {
  .files = { "libcoreclr.so*" },
  .setting = { "DOTNET_PerfMapEnabled", "1", false },
  .callers_advice = N_ ("Run .NET with DOTNET_PerfMapEnabled=1, so that its "
			"code is saved."),
  .names_advice = N_ ("Run .NET with DOTNET_PerfMapEnabled=1."),
};
