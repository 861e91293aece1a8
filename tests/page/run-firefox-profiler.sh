#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Give the format "firefox" to the Firefox Profiler's own reader.

# shellcheck source=tests/page/subr.sh
. "$srcdir"/page/subr.sh

PATH=${NODE_TOOLS:+$NODE_TOOLS/runtime/bin:$NODE_TOOLS/node_modules/.bin:}$PATH
need node profiler-cli
node -e 'process.exitCode = Number(parseInt(process.versions.node) < 24)' ||
  skip "needs node 24"

stacktrace -i perf.data --inline --source -o real.json
stacktrace -i perf.data --inline --source --output-format=firefox -o real.json.gz
zcat real.json.gz | cmp - real.json
stacktrace -i perf.data --weight=samples -o counts.json
lacks counts.json 'sink\+\+'
stacktrace -i wall.pb.gz -o wall.json.gz
write_stacks firefox hostile.stacks >hostile.json
is_text hostile.json

python3 -m unittest -v test_firefox_profiler
