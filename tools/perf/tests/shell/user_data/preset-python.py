# SPDX-License-Identifier: GPL-2.0
"""30 samples without the GIL, while another thread has it, and 10 with it."""
import ctypes
import sys
import threading

without_gil = ctypes.CDLL(sys.argv[1])
with_gil = ctypes.PyDLL(sys.argv[1])
done = False


def released():
    global done
    for _ in range(30):
        without_gil.sample()
    done = True


class Job:
    def spin(self):
        while not done:
            pass

    def held(self):
        for _ in range(10):
            with_gil.sample()


if len(sys.argv) > 2:
    print('ready', file=sys.stderr, flush=True)
    input()

with_gil.setup()
Job().held()
threading.Thread(target=released).start()
Job().spin()
