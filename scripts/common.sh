# SPDX-License-Identifier: GPL-3.0-or-later
# Paths and helpers for the scripts in this folder, which source this file.
# shellcheck shell=bash disable=SC2034

set -euo pipefail
unset DEBUGINFOD_URLS CDPATH

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$top/build
version=0.192
tarball=$build/elfutils-$version.tar.bz2
dist_tarball=$build/dist/elfutils-$version-tracker.tar.bz2

# The folders whose files are laid over the base.
overlay_dirs=(backends doc libdw libdwfl libebl src tests)

die() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
  shift
  [ $# -eq 0 ] || printf '  %s\n' "$@" >&2
  exit 1
}

# List our files by their paths in the elfutils tree.
our_files() {
  local dir
  for dir in "${overlay_dirs[@]}"; do
    [ ! -d "$top/$dir" ] ||
      (cd "$top" && find "$dir" -type f ! -name '*~' ! -name '.*' ! -name '*.pyc')
  done | LC_ALL=C sort
}

# List the patches in the order in which they apply.
series() {
  sed -e 's/#.*//' -e '/^[[:space:]]*$/d' "$top/patches/series"
}

# logged LOG COMMAND...: run COMMAND quietly, and show why if it fails.
logged() {
  local log=$1
  shift
  "$@" >"$log" 2>&1 || {
    tail -n 40 "$log" >&2
    die "$1 failed; its whole output is in $(realpath "$log")"
  }
}

# diff_sources ARGUMENT...: diff -r, without what the autotools generate.
diff_sources() {
  diff -r -x Makefile.in -x configure -x aclocal.m4 -x config.h.in -x m4 \
    -x Makefile.in.in -x INSTALL -x ABOUT-NLS -x ar-lib -x compile \
    -x 'config.[gsr]*' -x depcomp -x install-sh -x missing -x test-driver \
    -x ylwrap -x elfutils.spec -x autom4te.cache -x '*~' "$@"
}

# Print, as a patch, the edits made to base files in build/src.
tree_edits() {
  (cd "$build" && diff_sources -u patched src || true) |
    sed -e '/^Only in /d' -e '/^diff -r/d'
}

# pristine DIR: make DIR a copy of the unpatched base.
pristine() {
  rm -rf "$1"
  mkdir -p "$(dirname "$1")"
  cp -a "$build/base" "$1"
}

# apply DIR PATCH...: apply patches, allowing no fuzz.
apply() {
  local dir=$1 file
  shift
  for file; do
    patch -s -f -p1 -F0 --no-backup-if-mismatch -d "$dir" <"$file" ||
      die "${file#"$top"/} does not apply"
  done
}

# git, without the user's settings, for repositories that we throw away.
plain_git() {
  GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 \
    git -c user.name=none -c user.email=none -c gc.auto=0 "$@"
}

# Make the tree DIR a repository with one commit.
git_import() {
  plain_git -C "$1" init -q -b main
  plain_git -C "$1" add -Af
  plain_git -C "$1" commit -qm "elfutils $version"
}

# Print the author of the last commit, who stands for the series.
author() { git -C "$top" log -1 --format='%an <%ae>'; }

# Print the Debian mirror that this machine uses.
debian_mirror() {
  local mirror
  # shellcheck disable=SC2016  # apt expands them
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  # Before the first "apt-get update", only the sources themselves are known.
  # shellcheck disable=SC2016
  [ -n "$mirror" ] || mirror=$(apt-get indextargets --no-release-info \
    --format '$(REPO_URI)' | sed -n '\,/debian/$,{p;q}')
  [ -n "$mirror" ] || die "apt knows no Debian mirror"
  echo "$mirror"
}

# trixie_apt deb|deb-src DIR ARGUMENT...: run apt-get in DIR, on trixie's
# packages, or those of $suite, and with a state of its own.
trixie_apt() (
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  mkdir -p "$state/lists/partial" "$state/cache" "$state/parts" "$2"

  mirror=$(debian_mirror)
  echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "$mirror ${suite:-trixie} main" >"$state/sources.list"

  apt=(apt-get -q -o "Dir::Etc::SourceList=$state/sources.list"
    -o "Dir::Etc::SourceParts=$state/parts" -o "Dir::State::Lists=$state/lists"
    -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  cd "$2"
  "${apt[@]}" "${@:3}"
)

# tally FILE...: count lines "RESULT NAME", and fail if any says FAIL.
tally() {
  awk '$1 == "FAIL" { print "Failed:", substr($0, 6) }
    { n[$1]++ }
    END {
      if (n["SKIP"]) print n["SKIP"], "skipped"
      printf "%d passed, %d failed\n", n["PASS"], n["FAIL"]
      exit n["FAIL"] > 0
    }' "$@"
}

# Print the commit message of a patch.
patch_header() { sed '/^--- /,$d' "$top/patches/$1"; }

# List the files of ours that a patch's ChangeLog entry adds or rewrites.
# An entry may name several, and may run over several lines.
added_files() {
  patch_header "$1" | tr '\n\t' '  ' | tr '*' '\n' |
    sed -n 's/^ \([^:()]*\): *\(New \(file\|director\|test\)\|Rewrite\).*/\1/p' |
    tr -s ', ' '\n' | awk 'NR == FNR { ours[NR] = $0; next }
      {
        for (i in ours)
          if (ours[i] == $0 || (/\/$/ && index(ours[i], $0) == 1))
            print ours[i]
      }' <(our_files) - | LC_ALL=C sort -u
}

# The export puts each file of ours into the one patch that names it.
check_owners() {
  local name
  for name in $(series); do added_files "$name" | sed "s/\$/ $name/"; done |
    awk 'NR == FNR { n[$0] = 0; next }
      { n[$1]++; by[$1] = by[$1] " " $2 }
      END {
        for (file in n)
          if (n[file] != 1) {
            print file ": added by " n[file] " patch headers, not 1" by[file]
            failed = 1
          }
        exit failed
      }' <(our_files) - | sort
}

# variable DIR NAME: print the words of a variable of DIR/Makefile.
variable() { make -s -C "$1" "print-$2" | sed -n "s/^$2=//p"; }

# Is this test, or test program, one of ours?
is_ours() { [[ $1 == */* ]] || ! grep -qwF "$1" "$build/base/tests/Makefile.am"; }
