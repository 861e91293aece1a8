#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# pprof reads the weights, labels, mappings and lines that we write.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

need go c++
pprof() { go tool pprof "$@"; }

write_stacks pprof plain.stacks >plain.pb.gz
gzip -t plain.pb.gz
pprof -top plain.pb.gz >top
has top '^Type: cpu$' 'Total samples = 100ms' ' 71ms +71.00% .* parse$' \
  ' 10ms .* 65ms +65.00% +serve$' ' 6ms +6.00% +\[truncated\]$'
for choice in pid=20:25 tid=11:25 comm=server:75 inferred=true:5; do
  pprof -top -sample_index=samples -tagfocus="${choice%:*}" plain.pb.gz >top
  has top "accounting for ${choice#*:}, "
done

write_stacks pprof hostile.stacks >hostile.pb.gz
pprof -traces hostile.pb.gz >traces
is_text traces
has traces ' </script><script>window.hacked=1</script>$' ' one;two$' \
  'comm: +a;b\\x0ac$' 'comm: +\\xff\\xfe$'

testrun "$abs_builddir"/outputs/write-stacks pprof idle </dev/null >idle.pb.gz
pprof -raw idle.pb.gz >raw
has raw '^samples/count events/count$'

# Past a limit, times are coarser and counts are not.
printf '1 1 %s complete long;%s\n' 1100000 early 1100000 late |
  testrun "$abs_builddir"/outputs/write-stacks pprof long >long.pb.gz
stacktrace -i long.pb.gz -o long.folded
printf 'long;%s 1100000\n' early late | diff -u - long.folded
stacktrace -i long.pb.gz --time 1099,1100.5 -o part.folded 2>said
has said 'good only to 0.002 seconds'
has part.folded '^long;early (999|100[01])$' '^long;late (499|50[01])$'

# A profile that the first release wrote can be compared with ours of today.
released=$abs_srcdir/stacktrace/released/app.pb.gz
pprof -top -sample_index=samples "$released" plain.pb.gz >top
has top ' of 138 total$' '^ +38 .* leaf_a$' '^ +71 .* parse$'

need_perf
need_demangler
id=0123456789abcdef0123456789abcdef01234567
c++ -O2 -g -Wl,--build-id=0x$id -o shapes "$here"/shapes.cc
record ./shapes
stacktrace -i perf.data --inline -o real.pb.gz
pprof -raw real.pb.gz >raw
line=$(grep -n 'grow (steps);' "$here"/shapes.cc | cut -d: -f1)
sed -n '/^Mappings/{n;p}' raw >first
has first "^[0-9]+: [0-9a-fx/]+ $PWD/shapes $id \[FN\]"
has raw '^Period: 500000$' \
  "^ +shapes::Box<long>::fill .*shapes.cc:$line(:0)? s=0\(_ZNK6shapes3BoxIlE4fill"
folded
pprof -top -sample_index=samples real.pb.gz >top
has top '^File: shapes$' ' shapes::grow \(inline\)$' \
  " of $(awk '{ n += $NF } END { print n }' folded) total$"
