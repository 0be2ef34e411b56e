# SPDX-License-Identifier: GPL-2.0
"""Does what its argument names. Each mark prints the stack that the interpreter sees."""
import asyncio
import hashlib
import itertools
import sys
import threading
import time

MARK = '''
import os
def mark():
    try:
        os.mkdir('/dev/null/mark')
    except OSError:
        frame, names = sys._getframe(), []
    while frame:
        names.insert(0, f'{frame.f_code.co_qualname}@{frame.f_code.co_filename}')
        frame = frame.f_back
    print(';'.join(names), flush=True)
'''
exec(compile(MARK, 'mark.py', 'exec'))
mark = globals()['mark']


class Box:
    def __init__(self, marked=False):
        if marked:
            mark()

    def __add__(self, other):
        mark()


def generate():
    while True:
        yield mark()


async def leaf():
    await asyncio.sleep(0)
    mark()


async def task():
    await leaf()


def places():
    mark()
    # Enough for the call to be specialized.
    for i in range(100):
        Box(i in (0, 99))
    Box() + 1
    next(generate())
    sorted([1], key=lambda _: mark())
    asyncio.run(task())
    thread = threading.Thread(target=mark)
    thread.start()
    thread.join()
    for name in 'naïve', 'сумма', 'a合計', '𠀀b', 'long' * 50:
        exec(compile(f'def {name}(): mark()\n{name}()', f'/{name}/{name}.py', 'exec'))


def depths():
    """Each of the last 64 calls enters the interpreter anew."""
    sys.setrecursionlimit(4000)
    source = ('def deep(n): return deep(n - 1) if n > 64 else '
              'max(map(deep, [n - 1])) if n > 1 else mark() or 0')
    exec(compile(source, '/srv/app/.venv/lib/python3/site-packages/deep.py', 'exec'), globals())
    globals()['deep'](1000)
    globals()['deep'](3000)


def lines():
    """Each mark is on the line that it prints."""
    source = 'def f():\n' + ''.join(
        f' try: os.mkdir("/dev/null/mark")\n except OSError: print({2 + 42 * i})\n' + '\n' * 40
        for i in range(20))
    exec(source + 'f()')


def secrets():
    """Names in the middle of other strings of their size."""
    for name in 'plain', 'naïve', 'сумма', '𠀀name':
        others = [(name[0] + 'SECRET' * 3)[:size] + name[1:3] for size in range(2, 16)
                  for _ in range(50)]
        del others[::2]
        exec(f'def {name}(): mark()\n{name}()')


def subinterpreter():
    try:
        import _interpreters as interpreters
    except ImportError:
        import _xxsubinterpreters as interpreters
    other = interpreters.create()
    wait()
    # Unlike a system call, the page fault comes while the thread has the GIL.
    interpreters.run_string(other, 'def inner():\n for _ in range(3): bytearray(1 << 20)\ninner()')
    outer()


def outer():
    for _ in range(3):
        bytearray(2 << 20)


def wait():
    print('ready', file=sys.stderr, flush=True)
    input()


def heavy(until):
    while time.thread_time() < until:
        for _ in range(2000):
            pass


def checksum(until, data=bytes(1 << 16)):
    while time.thread_time() < until:
        hashlib.sha256(data)


def handle():
    start = time.thread_time()
    heavy(start + 0.075)
    middle = time.thread_time()
    checksum(middle + 0.025)
    return middle - start, time.thread_time() - middle


def split():
    print(*map(sum, zip(*[handle() for _ in range(16)])))


def tiny(x):
    return x


def ones():
    while True:
        yield 1


def mapped():
    sum(map(tiny, range(2)))


def resumed(generator=ones()):
    sum(itertools.islice(generator, 2))


def publish():
    """Prints where the thread's state leads to its frame, for a breakpoint."""
    import ctypes
    ctypes.pythonapi.PyThreadState_Get.restype = ctypes.c_void_p
    print(hex(ctypes.pythonapi.PyThreadState_Get() + (56 if sys.version_info < (3, 13) else 72)),
          flush=True)
    wait()
    for _ in range(50):
        mapped()
        resumed()


def reenter():
    generator, end = ones(), time.thread_time() + 1.5
    while time.thread_time() < end:
        sum(map(tiny, range(100)))
        sum(itertools.islice(generator, 100))
        for _ in range(50):
            Box()


if sys.argv[2:] == ['wait']:
    wait()
globals()[sys.argv[1]]()
