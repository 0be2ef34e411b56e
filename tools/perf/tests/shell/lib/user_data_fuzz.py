# SPDX-License-Identifier: GPL-2.0
"""Damage the user data of a recording: perf may refuse it, but must not crash.

PERF_FUZZ_SEED and PERF_FUZZ_RUNS choose the cases. Best run with an
AddressSanitizer build of perf.
"""

import os
import random
import re
import struct

from user_data_file import (CHOICE, FLOAT, IN_LAYOUT, MAGIC, NULL, OK, OTEL, SHORT, SIGNED, SLICE,
                            STRING, Event, PerfTest, Recording, Value, main, otel)
from user_data_recordings import (EXIT, FORK, KEYED_PYTHON, ROUND, UNTHROTTLE, Keyed, Waits, bound,
                                  decoded, item, php_recording, python_recording, ruby_recording,
                                  statements)

COMMANDS = [
    ["script", "--header", "-F", "udata"],
    ["script", "-F", "udata", "--user-data-filter", "num!=1", "--user-data-filter", "route~/*"],
    ["report", "--stdio", "-s", "num,route,trace_id,tenant"],
    ["report", "-D"],
    ["script", "-F", "ip,sym,dso,srcline,udata"],
    ["report", "--stdio", "--children"],
    ["data", "convert", "--force", "--to-json", "out.json"],
    ["inject", "-o", "out"],
    ["inject", "--strip-user-data", "-o", "out"],
]
KEY_COMMANDS = [
    *COMMANDS[3:],
    ["report", "--stdio", "-s", "function,line,srcline"],
    ["diff", "-s", "function"],
]


def recording(order, old):
    rec = Recording(Event([8, 48, 8, 8], [
        Value("num", SIGNED, size=4, offset=4, bits=(1, 9), program=True),
        Value("otel", OTEL, 1, keys=["route", "num"]),
        Value("label0", SLICE, 3, name_field=2, count=(1, 0)),
        Value("reg", SIGNED, 1, size=8, register=True)], regs=2), order=order, pids=[100],
        old=old)
    context = otel(b"t" * 16, b"s" * 8, 1, [(0, b"/a"), (1, b"\xe2\x82\xac")], order)
    rec.sample(b"\1" * 8, context, b"tenant", b"acme", regs=(7,))
    rec.sample(NULL, NULL, NULL, NULL)
    return rec


def bound_recording(order):
    rec = bound(["num", Value("otel", OTEL, source=IN_LAYOUT), "label0"], {1: [
        item(SIGNED, 1, size=4, offset=4, guards=[(1, 1, 1, 0)]),
        item(OTEL, 2, keys=["route", "num"]),
        item(SLICE, 4, name_field=3)]}, order=order)
    context = otel(b"t" * 16, b"s" * 8, 1, [(0, b"/a")], order)
    rec.sample(bound=(1, OK), items=[(1, OK, b"\1" * 8), (2, OK, context), (3, OK, b"tenant"),
                                     (4, OK, b"acme")])
    rec.sample()
    return rec


def typed_recording(order):
    rec = bound(["num", "route", "trace_id", "tenant"], {1: [
        item(SIGNED, 1, size=4, form=(CHOICE, 0), choices=(1, 2),
             names=[(2, "Two"), (None, "Any")]),
        item(SLICE, 3, size=22, form=(SHORT, 2), limit=4),
        item(FLOAT, 4, size=8),
        item(SIGNED, 4, size=8, guards=[(0, 1, 0, 1, 1, 1, 9)])]}, order=order, version=5)
    rec.sample(bound=(1, OK), items=[(1, OK, b"\1"), (2, OK, b"\4/a"), (3, OK, b"/long"),
                                     (4, OK, b"\1" * 8)])
    rec.sample()
    return rec


def any_decoder(rng, order):
    """Items and slots that make no sense."""
    how = (rng.randrange(9), rng.randrange(5), 0, [rng.randrange(12) for _ in range(44)],
           [rng.choice([0, 1, 8, 64, rng.getrandbits(64)]) for _ in range(8)])
    kinds = {"num": SIGNED, "route": STRING, "trace_id": OTEL, "tenant": SLICE}
    rec = bound(list(kinds), {1: [decoded(kind, *how, name_field=1 if kind == SLICE else None)
                                  for kind in kinds.values()]}, order=order, version=4)
    for _ in range(50):
        rec.sample(bound=(1, OK), items=[
            (node, rng.choice([OK, OK, OK, NULL]), rng.randbytes(rng.choice([0, 1, 4, 8, 99])))
            for node in [*range(1, 12), *range(rng.randrange(1, 12), 12)]])
    return rec


def any_statements(rng):
    pieces = [*"'\"$()[],-;\\.e1 \1", "--", "/*", "*/", "$a$", " in (", " values ", " by ", "::"]
    return statements(*("".join(rng.choices(pieces, k=rng.choice([3, 20, 900]))) or " "
                        for _ in range(50)))


def current_section(data):
    """HEADER_USER_DATA in what perf has written. In a file, it is the last feature."""
    start = data.index(MAGIC)
    if struct.unpack_from("Q", data, 8) != (16,):
        return data[start + len(MAGIC):]
    size, = struct.unpack_from("H", data, start - 10)
    return data[start + len(MAGIC):start - 16 + size]


def damage(rng, rec, data, names):
    if rng.random() < 0.1:
        return data[:rng.randrange(len(data))]
    parts = [rec.attr(rec.events[0])[176:], names, rec.records[-2][48 if rec.version > 1 else 64:]]
    spans = [(data.index(part), len(part)) for part in parts]
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        start, size = rng.choice(spans)
        byte = rng.choice([0, 1, 4, 8, 27, 64, 255, rng.getrandbits(8)])
        data[start + rng.randrange(size)] = byte
    return bytes(data)


def any_waits(rng):
    """The records that have to do with waits, in any order, and some with the wrong time."""
    rec = Waits(order=rng.choice("<>"))
    for _ in range(60):
        tid, cpu = rng.randrange(200, 203), rng.randrange(4)
        rng.choice([lambda: rec.leave("a", tid, cpu), lambda: rec.enter(tid, cpu)] * 4 +
                   [lambda: rec.take(1, "b", tid, cpu, rng.random() < 0.5), lambda: rec.lost(cpu),
                    lambda: rec.mark(tid=rng.choice([tid, -1])), rec.round,
                    lambda: rec.mark(UNTHROTTLE, cpu=cpu), lambda: rec.after(rng.randrange(-3, 9)),
                    lambda: rec.task(rng.choice([EXIT, FORK]), tid)])()
    return rec


def any_keys(rng):
    """Records and samples of a few keys in any order, of which some are damaged."""
    def key():
        return rng.randrange(1, 6)

    def nonsense():
        return [(node, rng.choice([OK] * 9 + [NULL]), rng.randbytes(rng.choice([0, 1, 4, 8, 600])))
                for node in sorted(rng.sample(range(45), 20))]

    rec = Keyed(rng.choice("<>"), KEYED_PYTHON + rng.choice([0, 0, 0, 1, 2]))
    for _ in range(80):
        rng.choice([lambda: rec.function(key(), rng.choice(["f", "", "\x1b"]),
                                         rng.choice([OK, NULL])),
                    lambda: rec.stack(key(), key(), again=rng.choice([0, key(), 10 + key()])),
                    lambda: rec.stack(key(), binding=rng.randrange(4)),
                    lambda: rec.read_again(rng.choice([key(), 10 + key()]), key(), key()),
                    lambda: rec.define(key(), rng.choice([0, rec.KEY]), nonsense()),
                    lambda: rec.records.append(
                        rec.record(32, 0, rng.randbytes(8 * rng.randrange(5)))),
                    lambda: rec.records.append(rec.record(ROUND, 0, b""))])()

        # The header of a record stays whole, and so does what perf needs to place a sample.
        last = bytearray(rec.records[-1])
        start = {9: 80, 32: 8}.get(struct.unpack_from(rec.order + "I", last)[0], len(last))
        if start < len(last) and rng.random() < 0.2:
            last[rng.randrange(start, len(last))] = rng.choice([0, 1, 8, 255, rng.getrandbits(8)])
            rec.records[-1] = bytes(last)
    return rec


class Fuzz(PerfTest):
    def setUp(self):
        super().setUp()
        self.seed = int(os.environ.get("PERF_FUZZ_SEED", "1"), 0)
        self.runs = int(os.environ.get("PERF_FUZZ_RUNS", "200"))
        # perf does not free everything when it gives up on a file.
        os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"

    def survives(self, run, *command):
        """Returns whether perf has accepted the file."""
        result = self.run_perf(*command)
        errors = result.stderr.decode(errors="replace")
        case = f"seed {self.seed}, run {run}, perf {' '.join(command)}:\n{errors}"
        self.assertGreaterEqual(result.returncode, 0, case)
        self.assertNotRegex(errors, "Sanitizer|runtime error|Segmentation", case)
        self.assertIsNone(re.search("[\0-\x08\x0b-\x1f]", result.stdout.decode()), case)
        return not result.returncode

    def test_keys(self):
        rng = random.Random(self.seed)
        for run in range(self.runs // 4):
            rec = any_keys(rng)
            command = KEY_COMMANDS[run % len(KEY_COMMANDS)]
            is_diff = command[0] == "diff"
            # Not every version of perf reads the features of a pipe in the other byte order.
            can_pipe = not is_diff and rec.order == "<"
            self.write(rng.choice([rec.file, rec.pipe])() if can_pipe else rec.file())
            files = ["perf.data"] * 2 if is_diff else ["-i", "perf.data"]
            accepted = self.survives(run, *command, *files)
            self.assertTrue(accepted or command[0] == "inject", f"seed {self.seed}, run {run}")

    def test_waits(self):
        rng = random.Random(self.seed)
        for run in range(self.runs // 5):
            rec = any_waits(rng)
            self.write(rng.choice([rec.file, rec.pipe])())
            lines = self.perf("script", "-F", "period,udata", "-G").splitlines()
            for period in (int(line.split()[0]) for line in lines if "tag=" in line):
                self.assertTrue(0 < period < 10**9, run)

    def converted(self, rng, rec):
        """Let perf inject write today's version, as a file or a pipe. None if it refuses."""
        result = self.run_perf("inject", "-i", self.write(rec), "-o", rng.choice(["out", "-"]))
        self.assertGreaterEqual(result.returncode, 0, result.stderr)
        return None if result.returncode else result.stdout or self.read("out")

    def test_damaged_recordings(self):
        seed, runs = self.seed, self.runs
        rng = random.Random(seed)
        accepted = converted = 0
        for run in range(runs):
            command = COMMANDS[run % len(COMMANDS)]
            order = rng.choice("<>")
            rec = rng.choice([recording(order, rng.random() < 0.3), bound_recording(order),
                              typed_recording(order), python_recording(order), php_recording(),
                              ruby_recording(), any_decoder(rng, order), any_statements(rng)])
            # perf inject does not write the other byte order.
            native = rec.pack("H", 1) == struct.pack("H", 1)
            data = self.converted(rng, rec) if native and rng.random() < 0.8 else None
            if data:
                self.write(damage(rng, rec, data, current_section(data)))
                converted += 1
            else:
                self.write(damage(rng, rec, rng.choice([rec.file, rec.pipe])(), rec.names()))
            accepted += self.survives(run, *command, "-i", "perf.data")
        print(f"seed {seed}: {accepted} of {runs} damaged recordings were still readable; "
              f"{converted} of all were of today's version")
        if runs >= 100:
            self.assertTrue(0 < accepted < runs)
            self.assertTrue(0 < converted < runs)


if __name__ == "__main__":
    main()
