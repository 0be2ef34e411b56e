# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
"""A process for example.sh to profile. It answers each line with its functions' CPU time."""
import os
import sys
import threading
import time

spent = {'parse': 0, 'render': 0}


def parse():
    for _ in range(150000):
        pass


def render():
    for _ in range(50000):
        pass


def work():
    while True:
        for function in parse, render:
            start = time.thread_time_ns()
            function()
            spent[function.__name__] += time.thread_time_ns() - start


threading.Thread(target=work, daemon=True).start()
print('ready', flush=True)
for _ in sys.stdin:
    print(*(f'{name} {nsecs}' for name, nsecs in spent.items()), flush=True)
os._exit(0)
