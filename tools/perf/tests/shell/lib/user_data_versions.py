# SPDX-License-Identifier: GPL-2.0
"""Older and newer versions of HEADER_USER_DATA, and the feature number that it once had."""

import struct

from user_data_file import (HEADER_USER_DATA, HEADER_USER_DATA_OLD, INODE, MAGIC, PID, UNSIGNED,
                            VERSION, Event, PerfTest, Recording, Value, main)
from user_data_recordings import (cut_texts, ids, phases, python_recording, tenants, two_programs,
                                  u64)


class Versions(PerfTest):
    def test_inject_writes_the_current_version(self):
        recordings = [tenants(), two_programs(), phases(), python_recording("<"), cut_texts()]
        self.assertEqual([rec.version for rec in recordings], list(range(1, VERSION)))
        for rec in recordings:
            before = self.perf("script", "-F", "ip,sym,udata", "-i", self.write(rec))
            # From a pipe to a pipe, perf passes the records on as they are.
            for _, version in zip(self.injected(rec), [VERSION] * 3 + [rec.version]):
                self.assertIn(MAGIC + struct.pack("<I", version), self.read("out"))
                self.assertEqual(self.perf("script", "-F", "ip,sym,udata", "-i", "out"), before)

    def test_newer_version_hides_values(self):
        rec = ids(version=VERSION + 1)
        rec.sample(u64(1))
        self.write(rec)
        self.assertIn(f"version {VERSION + 1}", self.refusal("script", "-F", "udata"))
        self.assertEqual(self.rows("comm"), {"server": 1})


class Programs(PerfTest):
    """Version 1 read a field in every process, so perf hides it in other programs."""

    def check(self, rec, *expected):
        for pid, _ in expected:
            rec.sample(u64(1), pid=pid)
        want = ["id=1" if ours else "id=[other program]" for _, ours in expected]
        self.write(rec)
        self.assertEqual(self.udata(), want)
        self.assertEqual(self.udata("-i", "-", stdin=rec.pipe()), want)
        for _ in self.injected(rec):
            self.assertEqual(self.udata("-i", "out"), want)

    def test_fork_and_exec(self):
        rec = ids()
        for pid in 101, 102, 103:
            rec.fork(pid, PID)
        # The same name and path, but another build, which then maps our file as a library.
        rec.exec(102)
        rec.mmap(102, build_id=b"x" * 20)
        rec.mmap(102)
        rec.fork(104, 102)
        rec.exec(103)
        rec.mmap(103, path="/a/copy")
        self.check(rec, (PID, True), (101, True), (102, False), (103, True), (104, False),
                   (999, False))

    def test_already_running(self):
        rec = ids()
        rec.mmap(200, path="/lib/first.so", inode=5)
        rec.mmap(200, path="/renamed", inode=INODE)
        rec.mmap(201, inode=INODE + 1)
        self.check(rec, (200, True), (201, False))

    def test_addresses_of_one_process(self):
        rec = ids(pids=[PID])
        rec.fork(101, PID)
        for pid in PID, 102:
            rec.exec(pid)
            rec.mmap(pid)
        self.check(rec, (101, True), (PID, False), (102, False))


def memory_ranges(count, start=0):
    """What mainline perf writes as feature 35."""
    return struct.pack("<I", count) + b"".join(
        struct.pack("<QQiBB", start + (i << 32), 3 << 30, 0, 0, 255) for i in range(count))


class FeatureNumbers(PerfTest):
    FOREIGN = [memory_ranges(0), memory_ranges(1), memory_ranges(1, 0x1000), memory_ranges(2),
               memory_ranges(40)]
    # These contents start just as the names of version 1 do.
    LOOKALIKE = struct.pack("<II", 1, 1) + b"\xff" * 24

    def each_form(self, rec):
        """Leave the recording in perf.data: as a file, as a pipe, and each after perf inject."""
        for data in rec.file(), rec.pipe():
            self.write(data)
            yield
            self.write(data, "in")
            self.perf("inject", "-i", "in", "-o", "perf.data")
            yield
            self.write(self.run_perf("inject", "-i", "in").stdout)
            yield

    def script(self, fields):
        result = self.run_perf("script", "--header", "-F", fields, "-i", "perf.data")
        # perf inject drops the other features when it makes a file of a pipe.
        errors = [line for line in result.stderr.splitlines() if b"HEADER_NRCPUS" not in line]
        self.assertEqual((result.returncode, errors), (0, []))
        return [line.strip() for line in result.stdout.decode().splitlines() if line[:1] != "#"]

    def test_ordinary_recording_with_foreign_contents(self):
        for number in HEADER_USER_DATA_OLD, HEADER_USER_DATA:
            for contents in *self.FOREIGN, self.LOOKALIKE:
                rec = Recording(Event(regs=2), foreign={number: contents})
                rec.sample(regs=(7,), times=2)
                for _ in self.each_form(rec):
                    self.assertEqual(self.script("pid"), ["100", "100"], (number, contents))
                    self.assertEqual(self.rows("comm", "-i", "perf.data"), {"server": 2})

    def test_names_next_to_foreign_contents(self):
        for contents in self.FOREIGN:
            rec = ids(foreign={HEADER_USER_DATA_OLD: contents})
            rec.sample(u64(42))
            for _ in self.each_form(rec):
                self.assertEqual(self.script("udata"), ["id=42"], contents)

    def test_unknown_feature_before_the_names(self):
        rec = ids(foreign={100: b"whatever"})
        rec.sample(u64(42))
        self.write(rec)
        self.assertEqual(self.udata(), ["id=42"])
        self.assertEqual(self.udata("-i", "-", stdin=rec.pipe()), ["id=42"])

    def test_old_number(self):
        in_field = ids(old=True)
        in_field.sample(u64(42))
        in_register = Recording(Event(values=[Value("id", UNSIGNED, 1, size=8, register=True)],
                                      regs=2), old=True)
        in_register.sample(regs=(42,))
        for rec in in_field, in_register:
            for _ in self.each_form(rec):
                self.assertEqual(self.script("udata"), ["id=42"])
                self.assertIn("# user data : name = id",
                              self.perf("script", "--header", "-i", "perf.data"))

    def test_damage_under_the_old_number(self):
        self.write(Recording(Event([4], [Value("id", UNSIGNED, size=8)]), old=True))
        self.assertIn("Invalid HEADER_USER_DATA", self.refusal("script"))

    def test_old_number_is_not_written(self):
        self.write(ids(old=True))
        self.perf("inject", "-i", "perf.data", "-o", "out")
        bits = int.from_bytes(self.read("out")[72:104], "little")
        self.assertEqual(bits >> HEADER_USER_DATA_OLD << HEADER_USER_DATA_OLD,
                         1 << HEADER_USER_DATA)
        self.assertIn(MAGIC, self.read("out"))


if __name__ == "__main__":
    main()
