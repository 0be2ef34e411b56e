# SPDX-License-Identifier: GPL-2.0
"""work.py NAME: spend time in two functions, and print how much by this thread's clock."""

import sys
import time


def parse() -> None:
    for _ in range(30000):
        pass


def render() -> None:
    for _ in range(90000):
        pass


def resize() -> None:
    for _ in range(80000):
        pass


def encode() -> None:
    for _ in range(40000):
        pass


work = {'web': [parse, render], 'images': [resize, encode]}[sys.argv[1]]
spent = dict.fromkeys(work, 0.0)
while sum(spent.values()) < 2:
    for function in work:
        start = time.thread_time()
        function()
        spent[function] += time.thread_time() - start

for function, seconds in spent.items():
    print(f'Python {sys.version.split()[0]} ({sys.argv[1]})', function.__name__, seconds, sep='\t')
