#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# HotSpot, with no flag for frame pointers or for names.

. "$srcdir/runtimes/subr.sh"
need java javac

cat >Chain.java <<'END'
interface Step { int apply(int n); }

public class Chain {
  static class Odd implements Step { public int apply(int n) { return third(n); } }
  static class Even implements Step { public int apply(int n) { return third(n) + 1; } }
  static class Last implements Step { public int apply(int n) { return third(n) + 2; } }
  static int third(int n) { return n < 2 ? n : third(n - 1) + 1; }
  static int second(Step[] steps, int n) { return steps[n % 3].apply(n & 7) + 1; }
  static long first(Step[] steps, long sum) {
    for (int i = 0; i < 100; i++) sum += second(steps, i);
    return sum;
  }
  public static void main(String[] arguments) {
    Step[] steps = { new Odd(), new Even(), new Last() };
    for (long sum = 0; sum != 1;) sum = first(steps, 2);
  }
}
END
javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC Chain.java

thread='([^;]+;)?start_thread;.*;JavaMain;.*;Interpreter'
first='long Chain.first\(Step\[\], long\)'
second='int Chain.second\(Step\[\], int\)'
rest='(;int Chain.(Odd|Even|Last).apply\(int\))(;int Chain.third\(int\))+'

# With its loop interpreted, main has no other name than the interpreter's.
java='java -XX:-Inline -XX:-UseOnStackReplacement -XX:-UsePerfData -Xbatch'
for compiler in -XX:-TieredCompilation -XX:TieredStopAtLevel=1; do
  # shellcheck disable=SC2086  # a command
  sample 600 'Chain.third.*Chain.first' -- $java $compiler Chain
  mostly 95 'Chain.first.*Chain.third' "$thread;$first;$second$rest"
  mostly 90 'Chain.third\(int\) 1' "$thread;.*"
  only_calls 'Chain.first|Interpreter' 'Chain.second'
  only_calls 'Chain.second|Interpreter' 'Chain.*apply'
  never 'Chain.(first|second)[^;]*;int Chain.third'
  never 'Chain.first[^;]*;int Chain.[^;]*apply'
done

# An interpreted method moves the stack pointer of its compiled caller.
# shellcheck disable=SC2086  # a command
sample 200 'Chain.third.*Chain.first' -- $java -XX:-TieredCompilation -XX:CompileCommand=quiet \
  -XX:CompileCommand=exclude,Chain::second Chain
mostly 95 'Chain.first.*Chain.third' "$thread;$first;Interpreter$rest"
mostly 90 'Chain.third\(int\) 1' "$thread;.*"
