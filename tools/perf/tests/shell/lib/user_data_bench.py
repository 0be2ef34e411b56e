# SPDX-License-Identifier: GPL-2.0
"""What user data costs the tools that read it. A benchmark to run by hand, not a test.

    python3 user_data_bench.py [SAMPLES [ROUNDS]]

measures 'perf report' with a 32-byte value. The samples are spread over 500
functions and 100 threads, each with a value of its own.

    python3 user_data_bench.py record DIR [SAMPLES]
    python3 user_data_bench.py stacks DIR [ROUNDS [OTHER_PERF]]

compare the stacks of this Python with the call chains of a C program that makes
the same calls. Only the first needs a kernel with user data. In the second,
OTHER_PERF reads the call chains, and is /usr/bin/perf by default.

Each command is run in turn with the others, and its least CPU time is kept.
"""

import contextlib
import os
import random
import resource
import subprocess
import sys
import tempfile

from user_data_file import BASE, IN_LAYOUT, ITEM, OK, STRING, Event, Recording, Value

# Sort keys without the value, and keys with it that give as many rows.
PAIRS = [("pid", "tag"), ("pid,sym", "tag,sym")]
CASES = [case for plain, keys in PAIRS for case in
         (("plain", plain), ("field", plain), ("field", keys), ("bound", plain), ("bound", keys))]

DEPTHS = 16, 64
# Each command for the stacks of Python, and the command that shows as much of native chains.
# The time for inlined functions depends on the debug files that are installed, so they are off.
REPORT = "report --stdio --no-inline"
STACK_CASES = [
    (REPORT + " -i {}",) * 2,
    (REPORT + " --no-children -s function -i {}", REPORT + " --no-children -s sym -i {}"),
    (REPORT + " -s function,sym -i {}", REPORT + " -s dso,sym -i {}"),
    ("diff {0} {0}",) * 2,
    ("diff -s function {0} {0}", "diff -s symbol {0} {0}"),
    ("script --no-inline -i {}",) * 2,
]

# Both programs go through 500 stacks in turn, and take a page fault at the end of each.
PYTHON_MAIN = """
import mmap, sys
page = mmap.mmap(-1, mmap.PAGESIZE, mmap.MAP_PRIVATE)
def leaf(path):
    page.madvise(mmap.MADV_DONTNEED)
    page[0] = 1
{functions}
paths = [{paths}]
for i in range(int(sys.argv[1])):
    paths[i % 500][0](paths[i % 500])
"""
C_MAIN = """
#include <stdlib.h>
#include <sys/mman.h>
struct step {{ void (*call)(struct step *); }};
volatile char *page;
void leaf(struct step *path) {{ madvise((void *)page, 1, MADV_DONTNEED); *page = 1; }}
{functions}
struct step paths[][{depth}] = {{ {paths} }};
int main(int argc, char **argv)
{{
    page = mmap(0, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0, n = atoi(argv[1]); i < n; i++)
        paths[i % 500][0].call(paths[i % 500]);
}}
"""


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


def measure(*command):
    """CPU seconds and peak memory. time(1) finds the peak: a child of ours would inherit ours."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(["/usr/bin/time", "-f", "%M", *command],
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
            float(result.stderr.split()[-1]))


def write_programs(folder, depth):
    """Each level has 8 functions. With the main function and leaf(), a stack has depth frames."""
    rng = random.Random(1)
    levels = range(depth - 2)
    names = [(f"function_{level}_{i}", level + 1) for level in levels for i in range(8)]
    paths = [", ".join([*(f"function_{level}_{rng.randrange(8)}" for level in levels), "leaf"])
             for _ in range(500)]
    with open(f"{folder}/calls{depth}.py", "w", encoding="ascii") as out:
        out.write(PYTHON_MAIN.format(
            functions="".join(f"def {name}(path):\n    path[{n}](path)\n" for name, n in names),
            paths=",\n".join(f"({path})" for path in paths)))
    source = C_MAIN.format(
        functions="".join(f"void {name}(struct step *path) {{ path[{n}].call(path); }}\n"
                          for name, n in names),
        paths=",\n".join(f"{{ {path} }}" for path in paths), depth=depth)
    subprocess.run(["cc", "-O0", "-x", "c", "-o", f"{folder}/calls{depth}", "-"],
                   input=source.encode(), check=True)


def record(folder, samples="100000"):
    command = ["perf", "record", "-q", "-N", "--no-bpf-event", "-m", "64M", "-e", "page-faults:u",
               "-c", "1"]
    os.makedirs(folder, exist_ok=True)
    for depth in DEPTHS:
        write_programs(folder, depth)
        subprocess.run([*command, "-o", f"{folder}/native{depth}", "-g",
                        f"{folder}/calls{depth}", samples], check=True)
        subprocess.run([*command, "-o", f"{folder}/python{depth}", "--user-data", "python:stack",
                        sys.executable, "-I", "-S", f"{folder}/calls{depth}.py", samples],
                       check=True)


def stacks(folder, rounds="5", other_perf="/usr/bin/perf"):
    for depth in DEPTHS:
        for ours, theirs in STACK_CASES:
            commands = (["perf", *(arg.format(f"{folder}/python{depth}") for arg in ours.split())],
                        [other_perf,
                         *(arg.format(f"{folder}/native{depth}") for arg in theirs.split())])
            runs = [[measure(*command)[0] for command in commands] for _ in range(int(rounds))]
            python, native = map(min, zip(*runs))
            print(f"depth {depth} {ours.split(' {')[0].removesuffix(' -i'):52} {python:6.3f} s, "
                  f"native {native:6.3f} s {python / native:5.2f}x", flush=True)


def values(samples="1000000", rounds="15"):
    samples, rounds = int(samples), int(rounds)
    pid = os.getpid()
    with tempfile.TemporaryDirectory() as tmp, jit_functions(pid):
        write(f"{tmp}/plain", Event(), samples, pid)
        write(f"{tmp}/field", Event([32], [Value("tag", STRING)]), samples, pid)
        write(f"{tmp}/bound", Event([], [Value("tag", STRING, source=IN_LAYOUT)],
                                    layouts={1: [Value("tag", STRING, 1, source=ITEM)]}),
              samples, pid)
        runs = [[measure("perf", "report", "--stdio", "-i", f"{tmp}/{name}", "-s", keys)
                 for name, keys in CASES] for _ in range(rounds)]
        sizes = {name: os.path.getsize(f"{tmp}/{name}") for name, _ in CASES}

    best = [min(case) for case in zip(*runs)]
    for i, ((name, keys), (seconds, peak)) in enumerate(zip(CASES, best)):
        print(f"{name} --sort {keys:8} {seconds:5.2f} s {seconds / best[i - i % 5][0]:5.2f}x  "
              f"peak {peak / 1024:4.0f} MiB, with the mapped file of {sizes[name] / 2**20:.0f} MiB")


def main(args):
    modes = {"record": record, "stacks": stacks}
    if args and args[0] in modes:
        modes[args[0]](*args[1:])
    else:
        values(*args)


if __name__ == "__main__":
    main(sys.argv[1:])
