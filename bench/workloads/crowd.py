# SPDX-License-Identifier: GPL-3.0-or-later
"""Thousands of threads that are all alive at once, and each work a little."""

import threading

THREADS = 4000
barrier = threading.Barrier(THREADS)


def work() -> None:
    barrier.wait()
    sorted(str(number * number) for number in range(5000))


for _ in range(THREADS):
    threading.Thread(target=work).start()
