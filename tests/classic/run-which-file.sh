#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The cache never answers for one file with what it learnt from another, and
# leaves it to the caller's callbacks which files a module has.

. "$srcdir/classic/subr.sh"
need objcopy

# The names and the CFI of these differ, and nothing else.  In the last two the
# CFI goes with the debug file.
small_library one.so one 8
small_library two.so two 16
echo '.cfi_sections .debug_frame' >frame.s
for kind in one:8 two:16; do
  small_library split.so "${kind%:*}" "${kind#*:}" -Wa,frame.s
  objcopy --only-keep-debug --compress-debug-sections split.so \
    "${kind%:*}.debug"
done
objcopy --strip-all split.so stripped.so
objcopy --strip-all --add-gnu-debuglink=two.debug split.so linked.so
[ "$(wc -c <one.so)" = "$(wc -c <two.so)" ] || fail "the sizes differ"
touch -r one.so two.so ./*.debug

# in_turn NAMES COMMAND...: "ask FILE" among the commands stands for all
# questions about FILE, and NAMES are whose symbols each "ask" must get.
in_turn() {
  names=$1
  shift
  word=
  for next; do
    shift
    if [ "$word" = ask ]; then
      set -- "$@" brief 0 symbols "$next" lines "$next" brief 1 rows "$next"
    elif [ "$next" != ask ]; then
      set -- "$@" "$next"
    fi
    word=$next
  done
  same limit 60 "$@"
  seen=$(awk '/^file/ && files++ % 3 == 0 { name[++n] = "none" }
    /^addrinfo/ && $3 ~ /^(one|two)[0-9]/ { name[n] = substr($3, 1, 3) }
    END { for (i = 1; i <= n; i++) print name[i] }' got | xargs)
  [ "$seen" = "$names" ] || fail "got the names of '$seen', not '$names'"
}

# The same build ID, size and time.
$settle
in_turn 'one two one' ask one.so ask two.so ask one.so

# The same name too: replaced, deleted and made again, and written over.  Each
# is asked about at once, or after a while.
for then in true "$settle"; do
  in_turn 'one two one two' \
    run "rm -f a.so; cp -p one.so a.so; $settle" ask a.so \
    run "cp -p two.so new; mv new a.so; $then" ask a.so \
    run "rm a.so; cp -p one.so a.so; $then" ask a.so \
    run "cat two.so 1<>a.so; touch -r one.so a.so; $then" ask a.so
done

# A file and what is left of it when it is stripped, in both orders.
in_turn 'two none two' ask split.so ask stripped.so ask split.so
in_turn 'none two' ask stripped.so ask split.so

# A debug file that goes, comes back, and is written over with a wrong one.
# Only a CRC can tell that, and it counts only where there is no build ID.
small_library no-id.so two 16 -Wa,frame.s -Wl,--build-id=none
mkdir crc
objcopy --only-keep-debug no-id.so crc/two.debug
objcopy --strip-all --add-gnu-debuglink=crc/two.debug no-id.so crc/linked.so
for kind in .:one crc:none; do
  from=${kind%:*}
  in_turn "two none two ${kind#*:}" \
    run "mkdir -p d; cp -p $from/linked.so $from/two.debug d; $settle" \
    ask d/linked.so run 'rm d/two.debug' ask d/linked.so \
    run "cp -p $from/two.debug d; $settle" ask d/linked.so \
    run "cat one.debug 1<>d/two.debug; touch -r one.so d/two.debug; $settle" \
    ask d/linked.so
  saw '^frame 1 .* dwarf'
done

# Whatever the callbacks give is used, and nothing else.
in_turn 'none two one none two' debug none ask linked.so debug - ask linked.so \
  debug one.debug ask linked.so debug none ask linked.so debug - ask linked.so
in_turn 'one two one' ask one.so elf two.so ask one.so elf - ask one.so

# What a program writes to the file in one Dwfl is not seen in the next.
same brief 1 limit 60 rows one.so scribble one.so rows one.so
saw '^scribble' '^frame 1 .* eh_frame'
