# SPDX-License-Identifier: GPL-2.0
"""Does what its first argument names, for the tests of the names in stacks."""
import os
import sys
import threading
import time

sys.setrecursionlimit(10000)


def mark():
    try:
        os.mkdir('/dev/null/mark')
    except OSError:
        pass


def wait():
    print('ready', file=sys.stderr, flush=True)
    input()


def chain(depth, last, prefix='f'):
    """Returns a function that calls `last` by way of so many functions of different names."""
    space = {'last': last}
    calls = [f'{prefix}{i}' for i in range(depth)] + ['last']
    exec(compile(''.join(f'def {a}(): {b}()\n' for a, b in zip(calls, calls[1:])),
                 'chain.py', 'exec'), space)
    return space[calls[0]]


def reuse():
    """Code that is freed at once, and whose successor differs only in a name or in a line."""
    places = set()
    for n in range(150):
        name, file, line = f'root{n // 3 % 2}', f'page{(n + 2) // 3:03}.html', 3 + (n + 1) // 3 % 2
        space = {'mark': mark}
        exec(compile(f'def {name}(hot):\n if not hot:\n' + '\n' * (line - 3) + '  mark()',
                     file, 'exec'), space)
        function = space.pop(name)
        # In 3.11, only a function that has been called often has a version.
        for _ in range(n % 2 * 100):
            function(True)
        function(False)
        places.add(id(function.__code__))
        print(f'{name} {file}:{line}')
        del function
    assert len(places) < 50, 'no address has been used again'


def forks():
    """Parent and child make different code at the same address, with the same version."""
    for name in 'one', 'two', 'six':
        if not os.fork():
            chain(1, mark, name)()
            os._exit(0)
        os.wait()
        print(f'{name}0')


def distinct():
    chain(int(sys.argv[2]), mark)()


def long():
    """The table of lines is too large for one record, and for the time of one sample."""
    exec(compile('def f(x):\n' + ' x = x + x - x\n' * 40000 + ' mark()\nf(0)', 'long.py', 'exec'))


def phases():
    """After each line of input, there is a burst of marks in the same functions."""
    functions = [chain(20, mark, f'g{i}_') for i in range(30)]
    wait()
    while True:
        for function in functions:
            function()
        print('done', flush=True)
        if input() == 'end':
            break


def spin():
    for _ in range(20000):
        pass


def steady():
    function = chain(20, spin)
    print('ready', file=sys.stderr, flush=True)
    end = time.thread_time() + float(sys.argv[2])
    while time.thread_time() < end:
        function()


def imports():
    for name in 'argparse', 'asyncio', 'decimal', 'json', 'logging', 'unittest':
        __import__(name)


def gil():
    """A page fault in bytearray() comes with the GIL, and a system call without it."""
    bytearray(1 << 20)
    mark()


def hidden():
    """Two threads run until NUMA balancing has hidden their pages several times."""
    def scans():
        return int(next(line for line in open('/proc/self/sched')
                        if 'numa_scan_seq' in line).split(':')[1])

    def work(function):
        while not done:
            function()

    done = False
    threads = [threading.Thread(target=work, args=[chain(30, spin, name)]) for name in 'ab']
    for thread in threads:
        thread.start()
    while scans() < 3:
        time.sleep(0.5)
    time.sleep(1)
    done = True


def shallow():
    for _ in range(300000):
        pass


def deep():
    for _ in range(300000):
        pass


def down(depth):
    return down(depth - 1) if depth else deep()


def even():
    for _ in range(12):
        shallow()
        down(int(sys.argv[2]))


globals()[sys.argv[1]]()
