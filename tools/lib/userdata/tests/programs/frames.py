# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
"""Three threads wait in methods, a generator and a callback from C, with names of each width."""
import os
import sys
import threading

sys.setrecursionlimit(2000)


def describe(frame):
    code = frame.f_code
    line = f"{threading.get_native_id()} function={code.co_qualname} line={frame.f_lineno}"
    line += f" file={code.co_filename} gil=0 stack:"
    while frame:
        line += f" <{frame.f_code.co_qualname}:{frame.f_lineno}>"
        frame = frame.f_back
    return f"{line} ok\n".encode().ljust(2 << 20)


def mark(fifo):
    os.write(os.open(fifo, os.O_WRONLY), describe(sys._getframe()))


class Cart:
    def __init__(self, fifo):
        sorted([fifo], key=self.naïve)

    def naïve(self, fifo):
        next(поток(fifo))


def поток(fifo):
    yield mark(fifo)


def 𠀀(depth):
    return 𠀀(depth - 1) if depth else mark("3")


class Text(str):
    pass


# Names can be of a subclass of str, and a function can have more lines than one record holds.
source = "def long(fifo):\n" + "    x = fifo + fifo\n" * 5000 + "    𠀀(1000)\n"
exec(compile(source, "long.py", "exec"))
long = globals()["long"]
long.__code__ = long.__code__.replace(co_qualname=Text("длинный"))
mark.__code__ = mark.__code__.replace(co_filename=Text("/srv/page.tpl"))

threading.Thread(target=Cart, args=["2"]).start()
threading.Thread(target=long, args=["3"]).start()
mark("1")
