# SPDX-License-Identifier: GPL-2.0
"""What the exports take for many distinct values. A benchmark to run by hand, not a test.

    python3 user_data_bench_export.py VALUES FRAMES PERF:TOOLS_PERF_DIR...

Each sample has a 32-byte value of its own, and one of 500 stacks of FRAMES frames. Each
perf is run with the scripts of the directory after it.
"""

import os
import random
import subprocess
import sys
import tempfile

from user_data_bench import jit_functions
from user_data_file import BASE, STRING, Event, Recording, Value

SCRIPTS = {"pprof": [], "flamegraph": ["--root", "tag"]}


def write(path, values, frames, pid):
    rng = random.Random(1)
    stacks = [[BASE + 16 * rng.randrange(500) for _ in range(frames)] for _ in range(500)]
    rec = Recording(Event([32], [Value("tag", STRING)], callchain=True))
    rec.exec(pid)
    rec.mmap(pid, path="//anon", inode=1)
    for value in range(values):
        rec.sample(b"/api/v1/customers/orders/%07d" % value, pid=pid, stack=rng.choice(stacks))
    with open(path, "wb") as out:
        out.write(rec.file())


def measure(tmp, perf, directory, script):
    result = subprocess.run(["/usr/bin/time", "-f", "%e %M", perf, "script", "-s",
                             f"{directory}/scripts/python/{script}.py", "--", "-o", "out",
                             *SCRIPTS[script]], cwd=tmp, capture_output=True, check=True,
                            env={**os.environ, "PERF_EXEC_PATH": directory})
    return map(float, result.stderr.split()[-2:])


def main():
    pid = os.getpid()
    with tempfile.TemporaryDirectory() as tmp, jit_functions(pid):
        write(f"{tmp}/perf.data", int(sys.argv[1]), int(sys.argv[2]), pid)
        print(f"The mapped file has {os.path.getsize(tmp + '/perf.data') / 1e6:.0f} MB.")
        for script in SCRIPTS:
            for each in sys.argv[3:]:
                seconds, peak = measure(tmp, *each.split(":"), script)
                print(f"{script:10} {seconds:6.1f} s  peak {peak * 1024 / 1e6:5.0f} MB  {each}",
                      flush=True)


if __name__ == "__main__":
    main()
