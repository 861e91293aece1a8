#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Short-lived threads and processes weigh as much as long-lived ones.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

[ "$(id -u)" != 0 ] || need setpriv
compile brief -pthread

# The samples of the two kinds must be as their times are, to within 3 to 2.
# Left to the kernel, those that live for less than a period would have none.
balanced() {
  exits 0 "$@" >spent
  local long short
  read -r long short <spent
  long=$(($(count ';long_lived') * 1000000 / long))
  short=$(($(count ';short_lived') * 1000000 / short))
  ((short > 0 && short * 2 < long * 3 && long * 2 < short * 3)) ||
    fail "$short samples a second in short lives, and $long in a long one"
  # No more are kept than were asked for.
  ((long < 1500)) || fail "$long samples a second"
}

balanced "$tool" -o out.folded -- ./brief threads 400 600
balanced "$tool" -o out.folded -- ./brief threads 1600 600
balanced without_bpf "$tool" --stack-size 4K -o out.folded -- \
  ./brief processes 800 600

# At this rate there is no faster event to be had.
exits 0 "$tool" -F 11000 -e cpu-clock:u -o out.folded -- ./brief threads 10 5 >spent
says 'Short-lived threads are underweighted: about [0-9]+%'
