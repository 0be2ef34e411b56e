# SPDX-License-Identifier: GPL-2.0
"""What a 32-byte value costs 'perf report'. A benchmark to run by hand, not a test.

    python3 user_data_bench.py [SAMPLES [ROUNDS]]

The samples are spread over 500 functions and 100 threads, each with a value
of its own. Each command is run in turn with the others, and its least CPU time
is kept.
"""

import contextlib
import os
import random
import subprocess
import sys
import tempfile

from user_data_file import BASE, IN_LAYOUT, ITEM, OK, STRING, Event, Recording, Value

# Sort keys without the value, and keys with it that give as many rows.
PAIRS = [("pid", "tag"), ("pid,sym", "tag,sym")]
CASES = [case for plain, keys in PAIRS for case in
         (("plain", plain), ("field", plain), ("field", keys), ("bound", plain), ("bound", keys))]


@contextlib.contextmanager
def jit_functions(pid):
    """Give perf the names of 500 functions, 16 bytes each from BASE."""
    jit_map = f"/tmp/perf-{pid}.map"
    with open(jit_map, "x", encoding="ascii") as symbols:
        try:
            symbols.writelines(f"{BASE + 16 * i:x} 10 function_{i}\n" for i in range(500))
            symbols.flush()
            yield
        finally:
            os.unlink(jit_map)


def write(path, event, samples, pid):
    rng = random.Random(1)
    rec = Recording(event, version=2 if event.layouts else 1)
    rec.exec(pid)
    rec.mmap(pid)
    rec.mmap(pid, path="//anon", inode=1)
    for _ in range(samples):
        value = rng.randrange(100)
        text = b"/api/v1/customers/orders/%07d" % value
        rec.sample(text, pid=pid, tid=pid + value, bound=(1, OK), items=[(1, OK, text)],
                   stack=(BASE + 16 * rng.randrange(500),))
    with open(path, "wb") as out:
        out.write(rec.file())


def measure(path, keys):
    """CPU seconds and peak memory, from time(1): a child of ours would inherit our peak."""
    result = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", "perf", "report", "--stdio",
                             "-i", path, "-s", keys], stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, check=True)
    user, system, peak = map(float, result.stderr.split()[-3:])
    return user + system, peak


def main():
    samples = int(sys.argv[1]) if len(sys.argv) > 1 else 1000000
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 15
    pid = os.getpid()
    with tempfile.TemporaryDirectory() as tmp, jit_functions(pid):
        write(f"{tmp}/plain", Event(), samples, pid)
        write(f"{tmp}/field", Event([32], [Value("tag", STRING)]), samples, pid)
        write(f"{tmp}/bound", Event([], [Value("tag", STRING, source=IN_LAYOUT)],
                                    layouts={1: [Value("tag", STRING, 1, source=ITEM)]}),
              samples, pid)
        runs = [[measure(f"{tmp}/{name}", keys) for name, keys in CASES] for _ in range(rounds)]
        sizes = {name: os.path.getsize(f"{tmp}/{name}") for name, _ in CASES}

    best = [min(case) for case in zip(*runs)]
    for i, ((name, keys), (seconds, peak)) in enumerate(zip(CASES, best)):
        print(f"{name} --sort {keys:8} {seconds:5.2f} s {seconds / best[i - i % 5][0]:5.2f}x  "
              f"peak {peak / 1024:4.0f} MiB, with the mapped file of {sizes[name] / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
