# Completion of eu-stacktrace's arguments, for bash-completion.
# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash

_eu_stacktrace_words() {
  mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# Complete the last of a list of PIDs.
_eu_stacktrace_pids() {
  local pids=(/proc/[0-9]*) last=${cur##*,}
  mapfile -t COMPREPLY < <(compgen -P "${cur%"$last"}" -W "${pids[*]#/proc/}" -- "$last")
}

_eu_stacktrace() {
  # shellcheck disable=SC2034  # _init_completion sets them all
  local cur prev words cword split was_split i
  for ((i = 1; i < COMP_CWORD; i++)); do
    if [ "${COMP_WORDS[i]}" = -- ]; then
      _command_offset $((i + 1))
      return
    fi
  done
  _init_completion -s -n : || return

  case $prev in
  -i | --input | -o | --output | --diff) _filedir ;;
  --source) ! $split || _filedir -d ;;
  --sysroot) _filedir -d ;;
  --search-path)
    cur=${cur##*:}
    _filedir -d
    ;;
  --cgroup)
    cur=${cur:-/sys/fs/cgroup/}
    _filedir -d
    ;;
  -f | --format) _eu_stacktrace_words 'perf pprof sysprof' ;;
  --output-format) _eu_stacktrace_words 'firefox folded html pprof report script sysprof' ;;
  --weight) _eu_stacktrace_words 'events samples' ;;
  -m | --mode) _eu_stacktrace_words 'naive none passthru' ;;
  -p | --pid | --only-pid) _eu_stacktrace_pids ;;
  --stack-size) _eu_stacktrace_words '8K 16K 32K 64K' ;;
  -e | --event | --only-event)
    _eu_stacktrace_words 'branch-misses branches cache-misses cache-references
      context-switches cpu-clock cpu-migrations cycles instructions
      major-faults minor-faults page-faults ref-cycles task-clock'
    ;;
  -c | --count | -F | --frequency | --duration | --rotate | --time | --max-frames | --only-comm) ;;
  *)
    _eu_stacktrace_words '--all --cgroup= --count= --debug --diff= --duration= --event=
      --format= --frequency= --help --inline --input= --max-frames= --mode=
      --no-lines --no-stitch --only-comm= --only-event= --only-pid=
      --output-format= --output= --pid= --rotate= --runtimes --search-path=
      --source --stack-size= --stitch --sysroot= --time= --usage --verbose --version
      --wall --weight='
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
    ;;
  esac
}

complete -F _eu_stacktrace eu-stacktrace
