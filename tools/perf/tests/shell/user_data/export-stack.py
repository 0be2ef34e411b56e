# SPDX-License-Identifier: GPL-2.0
"""Stacks for the exports: two functions of one name, 1,000 frames, a child, and a system call."""

import mmap
import os
import sys


def touch():
    """Cause page faults: in user mode, and then in the kernel."""
    with mmap.mmap(-1, 1 << 16) as pages, open("/dev/zero", "rb", buffering=0) as zero:
        pages[0] = 1
        zero.readinto(pages)


def deep(left):
    if left > 1:
        return deep(left - 1)  # the call of deep
    return touch()  # the call of touch


def child():
    touch()
    os._exit(0)


sys.setrecursionlimit(2000)
twins = [
    lambda: touch(),  # the first twin
    lambda: touch(),  # the second twin
]
for twin in twins:
    twin()
deep(998)
if not os.fork():
    child()
os.wait()
