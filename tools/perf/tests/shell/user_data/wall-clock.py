# SPDX-License-Identifier: GPL-2.0
"""Threads whose time goes to known things. Each prints its name and its elapsed nanoseconds."""
import os
import sys
import threading
import time

there, back = os.pipe(), os.pipe()
lock = threading.Lock()
end = 0


def down(depth, function):
    return down(depth - 1, function) if depth else function()


def spin():
    while time.monotonic() < end:
        pass


def spin_too():
    while time.monotonic() < end:
        pass


def locked():
    lock.acquire(timeout=end - time.monotonic())


def ping():
    while time.monotonic() < end:
        os.write(there[1], b'x')
        os.read(back[0], 1)
    os.close(there[1])


def pong():
    while os.read(there[0], 1):
        os.write(back[1], b'x')


def timed(function):
    start = time.monotonic_ns()
    down(60, function)
    os.write(1, f'{function.__name__} {time.monotonic_ns() - start}\n'.encode())


lock.acquire()
threads = [threading.Thread(target=timed, args=[globals()[name]]) for name in sys.argv[1:]]
end = time.monotonic() + 3
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
