#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# CPython's trampolines, which keep no frame pointer.

. "$srcdir/runtimes/subr.sh"
python=${NEW_PYTHON:-python3}
"$python" -c 'import sys; sys.activate_stack_trampoline' ||
  skip "needs Python 3.12, or micromamba to install that"

cat >chain.py <<'END'
import os, sys, time
def third(n):
    return n + 1
def second(n):
    return third(n) + 1
def first(limit):
    while time.thread_time() < limit:
        for i in range(1000):
            second(i)
first(float(sys.argv[1]))
print(os.getpid())
END

check() {
  mostly 95 'py::(second|third):' "_start;.*;py::<module>:.*;py::first:.*;py::second:.*"
}

PYTHONPERFSUPPORT=1 record -- "$python" -S chain.py 0.3 >pid
unwind
rm "/tmp/perf-$(cat pid).map"
check

sample 1200 'py::second' --runtimes -- "$python" -S chain.py inf
check
