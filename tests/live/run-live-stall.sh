#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Slow work loses no samples, and samples that are lost are counted.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

compile known
mkfifo out.fifo

# Nobody reads the output until the command has ended.  Its stack copies are
# by then more than the rings and the backlog could hold as they are.
"$tool" -e cpu-clock --output-format=script -o out.fifo -- \
  sh -c './known 1500 0 30; ./known 200 100 60; touch ended' 2>err &
exec 3<out.fifo
await test -e ended
awk -v RS= '/ leaf_[ab]\+/ { all++; cut += !/ main\+/ }
  / leaf_[ab]\+/ { whole[gsub (/ descend\+/, "")] += / main\+/ }
  END { print all + 0, whole[30] + 0, whole[60] + 0, cut + 0 }' <&3 >counts
wait $!
read -r all shallow deep cut <counts
# The deep ones need reading, which goes on meanwhile.  How many it reaches in
# time depends on the machine's load, so cut stacks are let pass.
((shallow > 1000 && deep > 10 && (shallow + deep + cut) * 100 > all * 97)) ||
  fail "of $all stacks, $shallow shallow and $deep deep ones are right"
[ "$(lost)" = 0 ] || fail "samples were lost"

# Reading beyond a copy never ends at the top of such a stack.  It must not
# take the room of the samples themselves.
compile fibers
rm ended
"$tool" -e cpu-clock --output-format=script -o out.fifo -- \
  sh -c './known 150 0 30; ./fibers; touch ended' 2>err &
exec 3<out.fifo
await test -e ended
(($(grep -c ' fiber+' <&3) > 100)) || fail "few samples are in the fibers"
wait $!
[ "$(lost)" = 0 ] || fail "samples of fibers were lost"

# While the whole tool is stopped the kernel has to drop samples.  It says so
# with the next one, if there is one.
for rest in 0 100; do
  rm ended
  "$tool" -e cpu-clock -F 8000 --stack-size 64K -o out.folded -- sh -c "
    kill -STOP \$PPID; ./known 400 0 3; kill -CONT \$PPID
    ./known $rest 0 3; touch ended" 2>err
  (($(lost) > 0 && $(lost) + $(count .) > 2800)) ||
    fail "$(count .) samples were kept and $(lost) lost"
done
