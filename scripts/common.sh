# SPDX-License-Identifier: GPL-3.0-or-later
# Paths and helpers for the scripts in this folder, which source this file.
# shellcheck shell=bash disable=SC2034

set -euo pipefail
unset DEBUGINFOD_URLS CDPATH

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

bases() { sed '/^#/d; s/ .*//' "$top/scripts/bases.txt"; }
default_base=$(bases | sed -n 1p)
version=${BASE:-$default_base}

# build_dir VERSION: print where that base is built.
build_dir() {
  if [ "$1" = "$default_base" ]; then echo "$top/build"; else echo "$top/build/$1"; fi
}

build=$(build_dir "$version")
shown=${build#"$top"/}
tarball=$top/build/elfutils-$version.tar.bz2
dist_tarball=$build/dist/elfutils-$version-tracker.tar.bz2

# What scripts/node-tools installs, and a PATH that finds it.
node_tools=$top/build/node
node_path=$node_tools/runtime/bin:$node_tools/node_modules/.bin:$PATH
# Likewise for scripts/new-python.
new_python=$top/build/python

# The folders whose files are laid over the base.
overlay_dirs=(backends config doc docs examples libdw libdwfl libebl src tests)
# What is of use only in this repository, and images, which git am would damage.
not_shipped='^(docs/hacking\.md|docs/.*\.png|examples/tests/.*)$'

die() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
  shift
  [ $# -eq 0 ] || printf '  %s\n' "$@" >&2
  exit 1
}

read -r _ debian_suites sha256 < <(awk -v v="$version" '$1 "" == v' "$top/scripts/bases.txt") ||
  die "BASE is $version, but must be one of: $(bases | xargs)"

# List our files by their paths in the elfutils tree.
our_files() {
  local dir
  for dir in "${overlay_dirs[@]}"; do
    [ ! -d "$top/$dir" ] ||
      (cd "$top" && find "$dir" -type f ! -name '*~' ! -name '.*' ! -name '*.pyc')
  done | grep -vE "$not_shipped" | LC_ALL=C sort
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

# List the base files that have been edited in src.
edited_files() {
  (cd "$build" && LC_ALL=C diff_sources -q patched src || true) |
    sed -n 's,^Files patched/\(.*\) and .*,\1,p'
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

# patch_parts NAME: list the files that make up a patch for this base.
patch_parts() {
  [ ! -f "$top/patches/$version/$1" ] || echo "$top/patches/$version/$1"
  echo "$top/patches/$1"
}

# apply_patch DIR NAME: make the edits of one patch of the series.
apply_patch() {
  local part
  while read -r part; do
    if grep -q '^+++ ' "$part"; then apply "$1" "$part"; fi
  done < <(patch_parts "$2")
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
  "${apt[@]}" update >&2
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

# Print the commit message of a patch: this base's own, if it has one.
patch_header() {
  local part header
  while read -r part; do
    header=$(sed '/^--- a\//,$d' "$part")
    [ -z "$header" ] || break
  done < <(patch_parts "$1")
  echo "$header"
}

# List the files and folders that a patch's ChangeLog entry adds or rewrites.
# An entry may name several, and may run over several lines.
added_paths() {
  patch_header "$1" | tr -s '\n\t' '  ' | tr '*' '\n' |
    sed -n 's/^ \([^:()]*\): *\(New \(file\|director\|test\)\|Rewrite\).*/\1/p' |
    tr -s ', ' '\n'
}

# Print "FILE PATCH" for each file of ours.  It goes into the patch that names
# it, or else its nearest folder.  Fails unless there is just one.
owners() {
  local name
  for name in $(series); do added_paths "$name" | sed "s/\$/ $name/"; done |
    awk 'NR == FNR { n[$1]++; by[$1] = by[$1] " " $2; next }
      {
        for (path = $0; path != "" && !(path in n); ) sub("[^/]*/?$", "", path)
        if (n[path] == 1) {
          print $0 by[path]
        } else {
          print $0 ": added by " n[path] + 0 " patch headers, not 1" by[path] >"/dev/stderr"
          failed = 1
        }
      }
      END { exit failed }' - <(our_files)
}

# libraries DIR: list the libraries' folders in DIR/Makefile, in their order.
libraries() { variable "$1" SUBDIRS | tr ' ' '\n' | grep -E '^(lib|backends)'; }

# variable DIR NAME: print the words of a variable of DIR/Makefile.
variable() {
  make -s -C "$1" --eval="show-variable: ; @echo $2=\$($2)" show-variable |
    sed -n "s/^$2=//p"
}

# Is this test, or test program, one of ours?
is_ours() { [[ $1 == */* ]]; }

# List our symbol version nodes.
our_nodes() { sed -n 's/^\(ELFUTILS_[^ ]*\) *{.*/\1/p' "$top/libdw/tracker.map"; }
