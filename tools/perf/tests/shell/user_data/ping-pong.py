# SPDX-License-Identifier: GPL-2.0
"""ping-pong.py N: like ping-pong.c, but both processes are 60 calls deep."""
import os
import sys
import time

there, back = os.pipe(), os.pipe()


def down(depth, function):
    return down(depth - 1, function) if depth else function()


def ping():
    start = time.monotonic_ns()
    for _ in range(int(sys.argv[1])):
        os.write(there[1], b'x')
        os.read(back[0], 1)
    print(time.monotonic_ns() - start)


def pong():
    while os.read(there[0], 1):
        os.write(back[1], b'x')


if os.fork():
    down(60, ping)
    os.close(there[1])
    os.wait()
else:
    os.close(there[1])
    down(60, pong)
