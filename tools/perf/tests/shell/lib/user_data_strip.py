# SPDX-License-Identifier: GPL-2.0
"""Copies without user data, opened by a perf that does not know it.

That is $PERF_OLDER, or else the one in /usr/bin.
"""

import os
import struct

from user_data_file import EXE, MAGIC, UNSIGNED, Event, PerfTest, Recording, Value, main
from user_data_recordings import MS, Tracepoint, Waits, compressed, ids, labelled, requests, u64

OLDER = os.environ.get("PERF_OLDER", "/usr/bin/perf")
HEADER_E_MACHINE = 33


class Strip(PerfTest):
    def check(self, rec, fields, expected):
        """Strip rec from a file and a pipe to a file and a pipe, and open each copy."""
        if not os.access(OLDER, os.X_OK):
            self.skipTest(f"there is no {OLDER}")

        for source, stdin in (self.write(rec), None), ("-", rec.pipe()):
            for target in "out", "-":
                with self.subTest(source=source, target=target):
                    copy = self.run_perf("inject", "--strip-user-data", "-i", source, "-o", target,
                                         stdin=stdin)
                    self.assertEqual(copy.returncode, 0, copy.stderr)
                    if target == "-":
                        self.write(copy.stdout, "out")

                    for perf in {OLDER, "perf", os.environ.get("PERF_STOCK", "perf")}:
                        shown = self.perf("script", "-G", "-F", fields, "-i", "out", perf=perf)
                        self.assertEqual(shown.split(), expected)
                        report = self.run_perf("report", "--stdio", "-i", "out", perf=perf)
                        self.assertIn(b"# Samples: ", report.stdout, report.stderr)

    def test_values(self):
        self.check(labelled(b"a", b"b"), "comm", ["server"] * 2)

    def test_compressed(self):
        self.check(compressed(labelled(b"a", b"b")), "comm", ["server"] * 2)

    def test_waits(self):
        for pack in (lambda rec: rec), compressed:
            rec = Waits()
            rec.run("a")
            rec.wait("a", 300)
            self.check(pack(rec), "event,period",
                       [str(MS), "cpu-clock:", str(300 * MS), "offcpu-time:"])

    def test_tracepoint(self):
        rec = Tracepoint()
        rec.hit(100)
        self.check(rec, "trace:comm,trace", ["server", "marked"])

    def test_newer_features(self):
        rec = labelled(b"a")
        rec.foreign = {HEADER_E_MACHINE: struct.pack("<II", 62, 0)}
        self.check(rec, "comm", ["server"])


class Contents(PerfTest):
    def test_nothing_is_left(self):
        has_aslr = b"--aslr" in self.run_perf("inject", "-h").stderr
        for option in ["--strip-user-data"] + ["--aslr"] * has_aslr:
            for _ in self.injected(requests(), option):
                self.assertNotIn(b"select", self.read("out"))
                self.assertNotIn(u64(0x7f1234567890), self.read("out"))
                self.assertNotIn("user_data", self.perf("evlist", "-v", "-i", "out").lower())
                for perf in "perf", os.environ.get("PERF_STOCK", "perf"):
                    result = self.run_perf("script", "-F", "pid", "-i", "out", perf=perf)
                    self.assertEqual(result.stdout.split(), [b"100"] * 12, result.stderr)
                    self.assertNotIn(b"update perf", result.stderr)

    def test_names_under_the_old_number(self):
        in_register = Recording(Event(values=[Value("id", UNSIGNED, 1, size=8, register=True)],
                                      regs=2), old=True)
        for rec in ids(old=True), in_register:
            for _ in self.injected(rec, "--strip-user-data"):
                self.assertNotIn(EXE.encode() + b"\0\x14", self.read("out"))
                self.assertNotIn(MAGIC, self.read("out"))


if __name__ == "__main__":
    main()
