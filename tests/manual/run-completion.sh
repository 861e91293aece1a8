#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Press keys in an interactive bash that has eu-stacktrace's completion.

# shellcheck source=tests/manual/subr.sh
. "${abs_srcdir:?}/manual/subr.sh"

library=/usr/share/bash-completion/bash_completion
need $library

# offers TYPED WORD...: inserting all completions after TYPED gives a command
# line with just these arguments, in any order.
offers() {
  INPUTRC=/dev/null HISTFILE=/dev/null TERM=xterm setsid -w bash --norc -i \
    >screen 2>&1 <<END
. $library; . "$top/doc/stacktrace.bash"
bind '"\C-t": insert-completions'
eu-stacktrace () { printf '%s\n' "\$@" | sort >offered; }
eu-stacktrace $1$(printf '\024')
END
  printf '%s\n' "${@:2}" | sort | diff -u - offered || fail "after: $1"
  rm offered
}
need setsid

mkdir dir-one
touch dir-file 'perf one.data'

read -ra flags < <(tool --help | grep -oE '^ {2,7}(-., )?--[a-z][-a-z]*=?' |
  grep -o -- '--.*' | xargs)
offers -- "${flags[@]}"
read -ra formats < <(output_formats)
offers '--output-format ' --output-format "${formats[@]}"
read -ra events < <(tool -e '?' -- true 2>&1 | grep -xE ' +[-a-z]+' | xargs)
[ ${#events[@]} = 0 ] || offers '-e ' -e "${events[@]}"

offers --output-format=h --output-format=html
offers '-m p' -m passthru
offers '-i perf' -i 'perf one.data'
offers '--sysroot dir' --sysroot dir-one
offers --search-path=/usr:dir --search-path=/usr:dir-one
offers '--duration ' --duration
offers '-o out -- mkfif' -o out -- mkfifo
