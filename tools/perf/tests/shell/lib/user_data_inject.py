# SPDX-License-Identifier: GPL-2.0
"""perf inject --user-stacks, checked with a perf that does not know user data."""

import os
import subprocess

from user_data_file import BASE, OK, PID, PerfTest, main
from user_data_recordings import compressed, python, python_frame, python_sample
from user_data_strip import OLDER

READERS = {OLDER, "perf", os.environ.get("PERF_STOCK", "perf")}
SCRIPT = "script", "-F", "pid,ip,sym", "--max-stack", "1100"
KERNEL, USER = 2**64 - 128, 2**64 - 512


def sample(rec, *names, file="a.py", **kwargs):
    items = python_sample(*(python_frame(name, file) for name in names))
    rec.sample(bound=(1, OK), items=items, **kwargs)


def parse(text):
    """Return the pid of each sample, and the symbol of each frame, or else its offset in a page."""
    def name(frame):
        address, symbol = frame.split(None, 1)
        return f"{int(address, 16) % 4096:x}" if symbol == "[unknown]" else symbol

    samples = [each.strip().split("\n") for each in text.strip().split("\n\n")]
    return [(int(pid), [name(frame) for frame in frames]) for pid, *frames in samples]


class Inject(PerfTest):
    def setUp(self):
        super().setUp()
        if not os.access(OLDER, os.X_OK):
            self.skipTest(f"there is no {OLDER}")
        # The first sample has no stack, and the native frame is at the start of its file.
        self.rec = python()
        self.expected = [(PID, ["0"])]

    def add(self, *names, pid=PID):
        sample(self.rec, *names, pid=pid)
        self.expected.append((pid, ["0", *(f"{name} a.py" for name in names)]))

    def shown(self, perf=OLDER):
        """The samples in "out", without the lines at which their functions start."""
        return [(pid, [name.removesuffix(":7") for name in frames])
                for pid, frames in parse(self.perf(*SCRIPT, "-i", "out", perf=perf))]

    def check(self, *options):
        for _ in self.injected(self.rec, "--user-stacks=names", *options):
            for perf in READERS:
                self.assertEqual(self.shown(perf), self.expected, perf)

    def test_processes(self):
        self.add("f", "main")
        self.rec.fork(101, PID)
        self.add("g", "f", "main", pid=101)
        for pid in range(200, 250):
            self.rec.exec(pid)
            self.rec.mmap(pid)
            self.add(f"only_{pid}", "main", pid=pid)
        # This pid is used again, by the child of a process that has had no stack.
        self.rec.exec(102)
        self.rec.mmap(102)
        self.rec.fork(101, 102)
        self.add("h", pid=101)
        self.check()

    def test_mapped_once_for_each_program(self):
        for _ in range(2):
            self.add("f")
            self.add("g")
            self.rec.exec(PID)
        self.perf("inject", "--user-stacks", "-i", self.write(self.rec), "-o", "out")
        self.assertEqual(self.perf("script", "--show-mmap-events", "-F", "pid", "-i", "out")
                         .count("/out.symbols"), 2)

    def test_with_other_options(self):
        self.add("f", "main")
        for option in "-b", "-B", "--mmap2-buildid-all":
            self.check(option)
        self.rec = compressed(self.rec)
        self.check()
        self.assertIn("allows only", self.refusal("inject", "--user-stacks", "--buildid-all",
                                                  "-i", "perf.data", "-o", "out"))

    def test_kernel_frames(self):
        sample(self.rec, "f", stack=(BASE, KERNEL, 0xffffffff81000010, USER, BASE + 8))
        # The sample has BASE as its address, but its chain starts in the kernel.
        self.rec.records[-1] = self.rec.records[-1].replace(self.rec.pack("QQ", USER, BASE),
                                                            self.rec.pack("QQ", KERNEL, KERNEL))
        self.expected.append((PID, ["10", "8", "f a.py"]))
        self.check()
        self.assertIn(self.rec.pack("4Q", KERNEL, 0xffffffff81000010, USER, BASE + 8),
                      self.read("out"))

    def test_names_of_any_bytes(self):
        sample(self.rec, "_Z1fv", "\x1b[2J\n", "../é", "Lf;g(I)V", file="../../b\n.py")
        shown = r"\x5fZ1fv", r"\x1b[2J\n", "../é", r"Lf\x3bg(I)V"
        self.expected.append((PID, ["0", *(name + r" ../../b\n.py" for name in shown)]))
        self.check()
        self.assertEqual({name.removesuffix(".old") for name in os.listdir(self.dir)},
                         {"perf.data", "out", "names"})

    def test_reader_of_a_pipe_finds_the_symbols(self):
        # The rounds and the size would both let a reader begin before perf inject has ended.
        sample(self.rec, "f", times=30000)
        self.add("last")
        command = ["perf", "inject", "--user-stacks=names", "-i", self.write(self.rec)]
        with subprocess.Popen(command, cwd=self.dir, stdout=subprocess.PIPE) as inject:
            shown = subprocess.check_output([OLDER, *SCRIPT, "--no-inline", "-i", "-"],
                                            stdin=inject.stdout)
        self.assertEqual((shown.count(b" f a.py"), shown.count(b" last a.py")), (30000, 1))

    def test_file_of_symbols(self):
        self.add("f")
        inject = "inject", "--user-stacks", "-i", self.write(self.rec)
        self.assertIn("--user-stacks=FILE", self.refusal(*inject))

        self.perf(*inject, "-o", "out")
        self.assertEqual(self.shown(), self.expected)
        self.assertEqual(os.stat(f"{self.dir}/out.symbols").st_mode & 0o777, 0o600)

        os.symlink("other", f"{self.dir}/link.symbols")
        self.assertIn("link.symbols: File exists", self.refusal(*inject, "-o", "link"))
        self.assertFalse(os.path.exists(f"{self.dir}/other"))

    def test_symbols_of_another_run_are_not_used(self):
        self.add("f")
        self.perf("inject", "--user-stacks=names", "-i", self.write(self.rec), "-o", "out")
        other = self.write(python(python_sample(python_frame("wrong"))))
        self.perf("inject", "--user-stacks=names", "-i", other, "-o", "second")
        for perf in READERS:
            self.assertNotIn("wrong", str(self.shown(perf)))

        cache = "--buildid-dir", f"{self.dir}/cache"
        self.perf(*cache, "buildid-cache", "-a", "names.old")
        self.assertIn(" f a.py", self.perf(*cache, *SCRIPT, "-i", "out", perf=OLDER))


if __name__ == "__main__":
    main()
