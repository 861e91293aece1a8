# shellcheck shell=sh
# SPDX-License-Identifier: GPL-3.0-or-later
# What the tests on generated code share.  Their programs spend their time in
# small functions, so that many samples are in a prologue or an epilogue, and
# call them in one order, so that any frame that is lost or invented shows.

. "$srcdir/stacks/subr.sh"
[ -z "$word_size" ] || skip "a 32-bit build cannot read these processes"
need_perf

# has_samples COUNT REGEX: so many stacks of the file "script" have REGEX.
has_samples() {
  [ -f script ] && [ "$(awk -v RS= "/$2/ { n++ } END { print n + 0 }" script)" -ge "$1" ]
}

# sample COUNT REGEX ARGUMENT...: sample a command that never ends until so many
# stacks have REGEX, and make the file "folded" of the user's frames.
sample() {
  enough=$1 wanted=$2
  shift 2
  rm -f script
  LD_LIBRARY_PATH=$built_library_path "$abs_top_builddir/src/stacktrace" \
    -F 4000 --duration 120 --output-format=script -o script "$@" 2>summary &
  sampler=$!
  until has_samples "$enough" "$wanted"; do
    kill -0 $sampler || fail "too few stacks have $wanted: $(cat summary)"
    sleep 0.1
  done
  kill $sampler
  wait $sampler || true
  awk -v RS= -F '\n' '{
    stack = ""
    for (i = 2; i <= NF; i++)
      if ($i !~ /kernel.kallsyms/) {
        sub(/^[ \t]*[0-9a-f]+ /, "", $i)
        sub(/(\+0x[0-9a-f]+)? \([^(]*\)$/, "", $i)
        stack = ";" $i stack
      }
    print "program" stack, 1
  }' script >folded
}

# mostly PERCENT REGEX STACK: of the samples that have REGEX, this share have the
# STACK, which must match from the root.
mostly() {
  grep -aE "$2" folded >selected || true
  total=$(count '' <selected)
  right=$(count "^[^;]*;($3)" <selected)
  echo "$right of $total samples with $2 are whole"
  if [ "$total" -lt 100 ] || [ $((100 * right)) -lt $(($1 * total)) ]; then
    sort selected | uniq -c | sort -rn | cut -c 1-400 | head -n 20
    fail "fewer than $1% are $3"
  fi
}

# only_calls CALLER CALLEE: wherever CALLEE has a caller, that is CALLER.  The
# names of a stack's functions are all that is known to match them.
only_calls() {
  awk -F ';' -v caller="$1" -v callee="$2" '{
    for (i = 3; i <= NF; i++)
      if ($i ~ callee && $(i - 1) !~ caller && $(i - 1) !~ /^\[(no unwind info|truncated)\]$/)
        print
  }' folded >wrong
  [ ! -s wrong ] || fail "$2 has another caller than $1: $(head -n 3 wrong | grep -o '.\{1,400\}$')"
}
