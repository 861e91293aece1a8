#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Use the page in real browsers, and check its figures against folded stacks.

# shellcheck source=tests/page/subr.sh
. "$srcdir"/page/subr.sh

export SPEEDSCOPE=${NODE_TOOLS-}/node_modules/speedscope/dist/release/index.html
need chromium chromedriver
command -v firefox-esr >/dev/null || need firefox

write_stacks html plain.stacks >plain.html
write_stacks html hostile.stacks '</title><b>%0a' >hostile.html
is_text hostile.html

made_up() { testrun "$abs_builddir"/outputs/write-stacks html "$1" >"$1".html; }
made_up empty </dev/null
printf '1 1 %s complete app;%s\n' '3*5' often '1*85' much | made_up weighted
printf '1 1 1 complete big;main;%s\n' f{0000..5010} | made_up wide
echo "1 1 1 complete deep$(printf ';f%s' {1..99});$(printf 'a%.0s' {1..60})" |
  made_up deep
seq 20000 | sed 's/.*/& & 1 complete p&;main/' | made_up crowd

stacktrace -i perf.data --inline -o real.html
lacks real.html 'sink\+\+'
mkdir moved
mv phases.c moved
stacktrace -i perf.data --inline --source=moved -o source.html
stacktrace -i perf.data --max-frames=3 --weight=samples -o cut.html
stacktrace -i perf.data -o real.folded -o real.script --output-format=script
stacktrace -i wall.pb.gz -o wall.html

mv perf.data base.data
record ./phases changed
mv perf.data changed.data
mv base.data perf.data
stacktrace -i changed.data --diff perf.data -o diff.html

python3 -m unittest -v test_page
need "$SPEEDSCOPE"
