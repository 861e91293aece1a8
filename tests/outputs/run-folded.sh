#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Folded stacks are exactly as documented, and flamegraph.pl reads them.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

write_stacks folded plain.stacks >plain
diff -u - plain <<'EOF'
server;[bad frame] 1
server;[missing file];reply 1
server;[no unwind info];reply 1
server;[too deep];work 1
server;[truncated];work;parse 6
server;main;serve 10
server;main;serve;parse 40
server;main;serve;reply 15
worker;start;work;work;parse 25
EOF

write_stacks folded hostile.stacks >hostile
diff -u - hostile <<'EOF'
#</script>;</script><script>window.hacked=1</script>;<!--<script> 2
[unknown];__proto__;%s%n 2
\x1b[2J;\x1b]0:x\x07\xc2\x9b\x09\x7f;<img src=x onerror="window.hacked=1"> 2
\xff\xfe;\xc0\xaf\xed\xa0\x80\xe2\x80\xa8\xe2\x80\xae\xe2\x82;café 🔥 "\ 2
a:b\x0ac;one:two;ends in_12 2
EOF

# More addresses than are remembered, so that the first is looked up again.
printf 'many;main;f%s 1\n' {000000..140000} | sed '1s/1$/2/' >expected
printf '1 1 1 complete many;main;f%s\n' {000000..140000} 000000 |
  testrun "$abs_builddir"/outputs/write-stacks folded many | cmp expected -

PATH=$PATH:/usr/share/perl5/Devel/NYTProf
need flamegraph.pl
flamegraph.pl plain >plain.svg
has plain.svg '<title>all \(100 samples' '<title>serve \(65 samples'
flamegraph.pl hostile >hostile.svg 2>complaints
has hostile.svg '<title>all \(10 samples' '<title>ends in_12 \(2 samples'
lacks complaints .
