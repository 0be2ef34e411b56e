# SPDX-License-Identifier: GPL-2.0
"""Does what its argument names, for the test of how reports show stacks."""
import ctypes
import os
import sys
import threading


def mark():
    try:
        os.mkdir('/dev/null/mark')
    except OSError:
        pass


def deep(n=998):
    if n > 1:
        deep(n - 1)
    else:
        mark()


def same():
    """Runs a file whose two functions f() start after these numbers of empty lines."""
    function = 'def {}():\n try: os.mkdir("/dev/null/mark")\n except OSError: pass\n'
    before, between = ('\n' * int(n) for n in sys.argv[2:4])
    source = (before + function.format('f') + 'f()\n' + between + function.format('f') +
              'f(); f()\n' + function.format('g') + 'g(); g(); g(); g()\n')
    exec(compile(source, 'same.py', 'exec'))
    exec(compile('\n' + function.format('g') + 'g()', 'other.py', 'exec'))


def sort(compare, count):
    callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(compare)
    ctypes.CDLL(None).qsort((ctypes.c_int * count)(), count, 4, callback)


def search(compare):
    callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(compare)
    ctypes.CDLL(None).bsearch(None, (ctypes.c_int * 1)(), 1, 4, callback)


def inner(a, b):
    mark()
    return 0


def outer(a, b):
    search(inner)
    return 0


def callbacks():
    sort(outer, 2)
    thread = threading.Thread(target=sort, args=(outer, 2))
    thread.start()
    thread.join()


def tiny(a, b):
    return 0


def busy():
    """So little is done in each call that many samples find the loop starting or ending."""
    search(lambda a, b: sort(tiny, 20000) or 0)


sys.setrecursionlimit(2000)
globals()[sys.argv[1]]()
