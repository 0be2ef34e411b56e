# SPDX-License-Identifier: GPL-2.0
"""Write perf.data files with user data, and run perf on them.

This follows Documentation/perf.data-file-format.txt and shares no code with
perf, so tests get exact contents, in either byte order, on any kernel.
"""

import os
import struct
import subprocess
import tempfile
import unittest
from dataclasses import dataclass, field

OK, NO_USER, DENIED, NULL, FAULT, CUT, SKIPPED = range(7)
UNSIGNED, SIGNED, HEX, STRING, SLICE, BYTES, OTEL, FLOAT, STACK = range(9)
PLAIN, COUNTED, SHORT, CHOICE, DECODED, LABEL, KEYED = range(7)

IN_LAYOUT, ITEM, UNBOUND = 2, 3, 4

PID = 100
BASE = 0x400000
EXE = "/nonexistent/server"
BUILD_ID = bytes(range(1, 21))
INODE = 77
MISC_USER = 2
HEADER_HOSTNAME, HEADER_NRCPUS, HEADER_USER_DATA_OLD, HEADER_USER_DATA = 3, 7, 35, 240
MAGIC = b"PERFUDAT"
# The version that perf writes. It converts the older ones, which most tests use.
VERSION = 6


@dataclass
class Value:
    name: str
    type: int
    index: int = 0
    size: int = 0
    offset: int = 0
    bits: tuple = (0, 0)
    name_field: int = None
    count: tuple = (0, 0)
    register: bool = False
    program: bool = False
    keys: list = field(default_factory=list)
    source: int = None
    # A guard is a value, a node, whether a larger value will do, and whether failing means NULL.
    # From version 3 on it may also say whether it is a range, a node to subtract, and a span.
    guards: list = field(default_factory=list)
    # The form and its node
    form: tuple = (PLAIN, 0)
    choices: tuple = (0, 0)
    # Each entry of an enum is a number, or None for all other numbers, and its name.
    names: list = field(default_factory=list)
    # From version 4 on: the decoder, the part, the limit, the slots and the params
    reading: tuple = None
    extra: bool = False
    # From version 5 on
    limit: int = 0


@dataclass
class Event:
    """cpu-clock or another software event, with fields of these sizes."""
    sizes: list = field(default_factory=list)
    values: list = field(default_factory=list)
    config: int = 0
    regs: int = 0
    callchain: bool = False
    # If the event has bindings, this maps each id to a Value for each of the event's values.
    layouts: dict = None


def string(text):
    data = os.fsencode(text) + b"\0"
    return struct.pack("<I", len(data)) + data


def place(v, version):
    data = struct.pack("<BBBBHBBBBBBII", v.type, v.source or v.register, v.index, v.size, v.offset,
                       *v.bits, v.name_field is not None, v.name_field or 0, *v.count, v.program,
                       len(v.keys)) + b"".join(string(key) for key in v.keys)
    return data + struct.pack("<H", v.limit) if version > 4 else data


def reading(v):
    decoder, part, limit, slots, params = v.reading
    return (b"".join(struct.pack("<I", num) + name.encode() + b"\0" for num, name in v.names) +
            struct.pack("<BBH44s8Q", decoder, part, limit, bytes(slots), *[*params, *[0] * 8][:8]))


def layout(number, values, version):
    data = struct.pack("<I", number) + string(f"/program{number}")
    for v in values:
        data += place(v, version) + bytes([len(v.guards)])
        if version < 3:
            data += b"".join(struct.pack("<QBBB", *guard) for guard in v.guards)
            continue
        data += b"".join(struct.pack("<QBBBBBQ", *(*guard, 0, 0, 0)[:7]) for guard in v.guards)
        data += struct.pack("<BBqqBI", *v.form, *v.choices, None in dict(v.names), len(v.names))
        if v.reading:
            data += reading(v)
            continue
        data += b"".join(struct.pack("<q", num or 0) + string(name) for num, name in v.names)
    return data


def location(v):
    """A Value as version 6 has it. It can have a reading, but no keys, guards or names."""
    data = bytes([v.type, v.source])
    if v.source in (IN_LAYOUT, UNBOUND):
        return data
    return (data + struct.pack("<BBHBBIHBBBBI", v.index, v.size, v.offset, *v.bits, 0, v.limit, 0,
                               *v.form, 0, 0) + (reading(v) if v.reading else b""))


def schema(ev):
    data = struct.pack("<II", 1, len(ev.values))
    data += b"".join(v.name.encode() + b"\0\0" + location(v) + bytes([v.extra]) for v in ev.values)
    for number, values in ev.layouts.items():
        data += struct.pack("<I", number) + b"/program\0" + b"".join(map(location, values))
    return data + bytes(4)


def padded(data):
    return data + bytes(-len(data) % 8)


def otel(trace=bytes(16), span=bytes(8), valid=1, attrs=(), order="<"):
    data = b"".join(bytes([key, len(val)]) + val for key, val in attrs)
    return trace + span + struct.pack(order + "BBH", valid, 0, len(data)) + data


class Recording:
    def __init__(self, *events, order="<", pids=(), version=1, old=False, foreign=None):
        """With old, the names are stored as feature 35. foreign maps numbers to other features."""
        self.events = events
        self.order = order
        self.pids = pids
        self.version = version
        self.old = old
        self.foreign = foreign or {}
        self.records = []
        self.time = 1000
        self.exec(PID)
        self.mmap(PID)

    def pack(self, fmt, *args):
        return struct.pack(self.order + fmt, *args)

    def record(self, kind, misc, body):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def sideband(self, kind, misc, pid, body):
        self.time += 1000
        self.records.append(self.record(kind, misc, padded(body) +
                                        self.pack("IIQQ", pid, pid, self.time, 1)))

    def exec(self, pid, comm="server"):
        self.sideband(3, 1 << 13, pid, self.pack("II", pid, pid) + comm.encode() + b"\0")

    def fork(self, pid, parent):
        self.sideband(7, 0, pid, self.pack("IIIIQ", pid, parent, pid, parent, self.time))

    def mmap(self, pid, path=EXE, build_id=BUILD_ID, inode=None):
        ident = self.pack("IIQQ", 8, 1, inode, 0) if inode else bytes([20, 0, 0, 0]) + build_id
        self.sideband(10, MISC_USER | (0 if inode else 1 << 14), pid,
                      self.pack("IIQQQ", pid, pid, BASE, 0x100000, 0) + ident +
                      self.pack("II", 5, 2) + path.encode() + b"\0")

    def items(self, items):
        return b"".join(self.pack("BBH", node, status, len(data)) + data + bytes(-len(data) % 4)
                        for node, status, data in items)

    def define(self, key, node, items, bound=(1, OK)):
        """Add a PERF_RECORD_USER_DATA. With the node 0, it is a second reading."""
        body = self.items(items)
        self.sideband(32, 0, PID,
                      self.pack("QIHBB", key, bound[0], len(body), bound[1], node) + body)

    def sample(self, *fields, event=0, pid=PID, tid=None, stack=(BASE,), regs=(), times=1,
               bound=(0, OK), items=()):
        """Each field is its bytes, a status, or a status and the bytes before a fault.

        bound is an id and a status. Each item is a node, a status and bytes.
        """
        ev = self.events[event]
        tail = self.pack("Q", 1000)
        if ev.callchain:
            tail += self.pack(f"Qq{len(stack)}Q", len(stack) + 1, -512, *stack)
        if ev.regs:
            tail += self.pack(f"Q{len(regs)}Q", 2 if regs else 0, *regs)
        for size, data in zip(ev.sizes, fields):
            status, data = ((OK, data) if isinstance(data, bytes) else
                            (data, b"") if isinstance(data, int) else data)
            tail += padded(data.ljust(size, b"\0"))
            tail += self.pack("QHBBI", 0x7f1234567890, len(data), status, 0, 0)
        if ev.layouts is not None:
            body = self.items(items)
            tail += self.pack("IHBB", bound[0], len(body), bound[1], 0) + padded(body)
        for _ in range(times):
            self.time += 1000
            head = self.pack("QQIIQ", event + 1, stack[0], pid, tid or pid, self.time)
            self.records.append(self.record(9, MISC_USER, head + tail))
            if len(self.records) % 10000 == 0:
                self.records.append(self.record(68, 0, b""))

    def attr(self, ev):
        # IP, TID, TIME, PERIOD and IDENTIFIER
        sample_type = (0x10107 | ev.callchain << 5 | bool(ev.regs) << 12 |
                       (bool(ev.sizes) or ev.layouts is not None) << 25)
        sample_id_all = 1 << (18 if self.order == "<" else 63 - 18)
        attr = self.pack("IIQQQQQ", 1, 368, ev.config, 1000, sample_type, 4, sample_id_all)
        attr = (attr.ljust(80, b"\0") + self.pack("Q", ev.regs)).ljust(176, b"\0")
        for size in ev.sizes:
            attr += self.pack("BBBBHHq8i", 2, 0, 1, 0, size, 0, -8, 16, *[0] * 7)
        if ev.layouts is not None:
            attr += self.pack("BBBBHHq", 32, 0, 0, 0, 0, 0, 3)
        return attr.ljust(368, b"\0")

    def names(self):
        described = [(i, ev) for i, ev in enumerate(self.events) if ev.values]
        data = struct.pack("<II", self.version, len(described))
        for position, ev in described:
            if self.version == VERSION:
                data += struct.pack("<4I", 1, position, 0, len(schema(ev))) + schema(ev)
                continue
            data += struct.pack("<I", 1) + string(EXE) + b"\x14" + BUILD_ID
            data += struct.pack(f"<IIQI{len(self.pids)}I", 8, 1, INODE, len(self.pids), *self.pids)
            data += struct.pack("<I", len(ev.values))
            for v in ev.values:
                data += string(v.name) + string("") + place(v, self.version)
                data += bytes([v.extra] if self.version > 3 else [])
            data += struct.pack("<II", 1, position)
            if ev.layouts is not None:
                data += b"".join(layout(*each, self.version) for each in ev.layouts.items())
                data += bytes(4)
        return padded(data) if described else b""

    def features(self):
        features = {HEADER_HOSTNAME: self.pack("I4s", 4, b"box"),
                    HEADER_NRCPUS: self.pack("II", 1, 1), **self.foreign}
        if self.names():
            features.update({HEADER_USER_DATA_OLD: self.names()} if self.old else
                            {HEADER_USER_DATA: MAGIC + self.names()})
        return dict(sorted(features.items()))

    def magic(self):
        return self.pack("Q", 0x32454c4946524550)

    def file(self):
        ids = b"".join(self.pack("Q", i + 1) for i in range(len(self.events)))
        attrs = b"".join(self.attr(ev) + self.pack("QQ", 104 + 8 * i, 8)
                         for i, ev in enumerate(self.events))
        data = b"".join(self.records)
        features = self.features()
        start = 104 + len(ids) + len(attrs)
        table, pos = b"", start + len(data) + 16 * len(features)
        for section in features.values():
            table += self.pack("QQ", pos, len(section))
            pos += len(section)
        bits = sum(1 << number for number in features)
        header = self.pack("12Q", 104, 384, 104 + len(ids), len(attrs), start, len(data), 0, 0,
                           *(bits >> shift & 2**64 - 1 for shift in range(0, 256, 64)))
        return self.magic() + header + ids + attrs + data + table + b"".join(features.values())

    def pipe(self):
        head = [self.record(64, 0, self.attr(ev) + self.pack("Q", i + 1))
                for i, ev in enumerate(self.events)]
        # An empty feature ends the features. Its number follows the last that the writer knows.
        end = 36 if self.old or 35 in self.foreign else 35
        head += [self.record(80, 0, self.pack("Q", number) + padded(data))
                 for number, data in [*self.features().items(), (end, b"")]]
        return self.magic() + self.pack("Q", 16) + b"".join(head + self.records)


class PerfTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        tmp = tempfile.TemporaryDirectory(prefix="__perf_test.user_data.")
        self.addCleanup(tmp.cleanup)
        self.dir = tmp.name

    def write(self, data, name="perf.data"):
        path = os.path.join(self.dir, name)
        with open(path, "wb") as out:
            out.write(data.file() if isinstance(data, Recording) else data)
        return path

    def read(self, name):
        with open(os.path.join(self.dir, name), "rb") as data:
            return data.read()

    def run_perf(self, *args, stdin=None, perf="perf"):
        feed = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
        return subprocess.run([perf, *args], cwd=self.dir, capture_output=True, timeout=300,
                              env={**os.environ, "PERF_CONFIG": os.devnull}, check=False, **feed)

    def perf(self, *args, **kwargs):
        """The output of a command that must succeed, which must be UTF-8."""
        result = self.run_perf(*args, **kwargs)
        self.assertEqual(result.returncode, 0, result.stderr.decode(errors="replace"))
        return result.stdout.decode()

    def refusal(self, *args, **kwargs):
        result = self.run_perf(*args, **kwargs)
        self.assertGreater(result.returncode, 0)
        return result.stderr.decode()

    def udata(self, *args, **kwargs):
        return [line.strip()
                for line in self.perf("script", "-F", "udata", *args, **kwargs).splitlines()]

    def rows(self, keys, *args, **kwargs):
        """The number of samples in each row of a report."""
        text = self.perf("report", "--stdio", "-q", "-g", "none", "--no-children", "-t", "|",
                         "-F", "sample," + keys, *args, **kwargs)
        cells = [[cell.strip() for cell in line.split("|")] for line in text.splitlines() if line]
        rows = {"|".join(row[1:]): int(row[0]) for row in cells}
        self.assertEqual(len(rows), len(cells), text)
        return rows

    def injected(self, rec, *args):
        """Inject from a file and a pipe to a file and a pipe, each time into "out"."""
        self.write(rec)
        for source, stdin in ("perf.data", None), ("-", rec.pipe()):
            self.perf("inject", *args, "-i", source, "-o", "out", stdin=stdin)
            yield
            self.write(self.run_perf("inject", *args, "-i", source, stdin=stdin).stdout, "out")
            yield

    def need_python_scripting(self):
        if self.run_perf("check", "feature", "-q", "libpython").returncode:
            self.skipTest("perf was built without libpython")


def main():
    """Run the tests of the calling script and exit as 'perf test' expects."""
    result = unittest.main(exit=False, verbosity=2).result
    for reason in {reason for _, reason in result.skipped}:
        print("Skipped:", reason)
    raise SystemExit(1 if not result.wasSuccessful() else 2 if result.skipped else 0)
