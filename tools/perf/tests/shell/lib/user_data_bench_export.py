# SPDX-License-Identifier: GPL-2.0
"""What the exports take. A benchmark to run by hand, not a test.

    python3 user_data_bench_export.py values VALUES FRAMES PERF:DIR...

Each sample has a 32-byte value of its own, and one of 500 stacks of FRAMES frames. Each
perf is run with the scripts under the directory after it, such as tools/perf.

    python3 user_data_bench_export.py record FILE FRAMES
    python3 user_data_bench_export.py stacks FILE PERF:DIR STOCK_PERF:DIR

The first records about 100,000 samples of Python, each in one of 500 stacks of FRAMES frames,
and needs a kernel with user data. The second exports those on any kernel. It compares that with
what a stock perf takes for the same stacks as native call chains. If the stock perf lacks an
export, the faster of its 'perf script' and 'perf report' stands in.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile

from user_data_bench import jit_functions
from user_data_file import BASE, STRING, Event, Recording, Value

SCRIPTS = {"pprof": [], "flamegraph": ["--root", "tag"]}
STACK_SCRIPTS = {"pprof": ["-o", "out"], "gecko": ["--save-only", "out"],
                 "flamegraph": ["-f", "json"], "stackcollapse": []}
SAMPLES, ROUNDS = 100000, 3

# 500 functions call one another along 500 paths. The innermost takes a sample with each fault.
WORKLOAD = """
import mmap, random, sys
frames, samples = map(int, sys.argv[1:])

def touch(path, at):
    with mmap.mmap(-1, 10 * mmap.PAGESIZE) as pages:
        for page in range(10):
            pages[page * mmap.PAGESIZE] = 1

functions = []
for number in range(500):
    source = f"def function_{number}(path, at):\\n    return path[at](path, at + 1)"
    exec(compile("\\n" * number + source, f"/srv/app/module_{number % 50}.py", "exec"))
    functions.append(globals()[f"function_{number}"])

rng = random.Random(1)
paths = [[*rng.choices(functions, k=frames - 2), touch] for _ in range(500)]
for _ in range(samples // 10):
    path = rng.choice(paths)
    path[0](path, 1)
"""


def write(path, count, frames, pid):
    rng = random.Random(1)
    stacks = [[BASE + 16 * rng.randrange(500) for _ in range(frames)] for _ in range(500)]
    rec = Recording(Event([32], [Value("tag", STRING)], callchain=True))
    rec.exec(pid)
    rec.mmap(pid, path="//anon", inode=1)
    for value in range(count):
        rec.sample(b"/api/v1/customers/orders/%07d" % value, pid=pid, stack=rng.choice(stacks))
    with open(path, "wb") as out:
        out.write(rec.file())


def measure(tmp, perf, directory, script):
    result = subprocess.run(["/usr/bin/time", "-f", "%e %M", perf, "script", "-s",
                             f"{directory}/scripts/python/{script}.py", "--", "-o", "out",
                             *SCRIPTS[script]], cwd=tmp, capture_output=True, check=True,
                            env={**os.environ, "PERF_EXEC_PATH": directory})
    return map(float, result.stderr.split()[-2:])


def values(count, frames, *perfs):
    pid = os.getpid()
    with tempfile.TemporaryDirectory() as tmp, jit_functions(pid):
        write(f"{tmp}/perf.data", int(count), int(frames), pid)
        print(f"The mapped file has {os.path.getsize(tmp + '/perf.data') / 1e6:.0f} MB.")
        for script in SCRIPTS:
            for each in perfs:
                seconds, peak = measure(tmp, *each.split(":"), script)
                print(f"{script:10} {seconds:6.1f} s  peak {peak * 1024 / 1e6:5.0f} MB  {each}",
                      flush=True)


def record(path, frames):
    subprocess.run(["perf", "record", "--no-buildid-cache", "--no-bpf-event", "-e", "page-faults:u",
                    "-c1", "-m", "64M", "--user-data", "python:stack", "-o", path, "--",
                    sys.executable, "-I", "-S", "-c", WORKLOAD, frames, str(SAMPLES)], check=True)


def cpu_seconds(tmp, perf, directory, args):
    """The least CPU time of a few runs."""
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once():
        before = used()
        subprocess.run([perf, *args], cwd=tmp, env={**os.environ, "PERF_EXEC_PATH": directory},
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return used() - before

    return min(once() for _ in range(ROUNDS))


def export_command(export, directory, path):
    """Return the arguments for an export, or None if the directory has no such script."""
    if export == "json":
        return ["data", "convert", "-f", "-i", path, "--to-json", "out"]

    script = f"{directory}/scripts/python/{export}.py"
    # The search for inlined functions would slow down only the native chains.
    command = ["script", "-f", "--no-inline", "-i", path, "-s", script, "--"]
    return command + STACK_SCRIPTS[export] if os.path.exists(script) else None


def stacks(path, ours, stock):
    path, ours, stock = os.path.abspath(path), ours.split(":"), stock.split(":")
    with tempfile.TemporaryDirectory() as tmp:
        subprocess.run([ours[0], "inject", "-f", "--user-stacks", "-i", path, "-o", "native"],
                       cwd=tmp, check=True)
        general = min((cpu_seconds(tmp, *stock, [*args, "--no-inline", "-i", "native"]), args[0])
                      for args in (["script"], ["report", "--stdio"]))

        for export in *STACK_SCRIPTS, "json":
            seconds = cpu_seconds(tmp, *ours, export_command(export, ours[1], path))
            command = export_command(export, stock[1], "native")
            peer, name = (cpu_seconds(tmp, *stock, command), export) if command else general
            print(f"{export:13} {seconds:6.2f} s  {seconds / peer:4.2f} times the {peer:6.2f} s "
                  f"of the stock {name}", flush=True)


if __name__ == "__main__":
    MODES = {"values": values, "record": record, "stacks": stacks}
    if len(sys.argv) < 4 or sys.argv[1] not in MODES:
        sys.exit(__doc__)
    MODES[sys.argv[1]](*sys.argv[2:])
