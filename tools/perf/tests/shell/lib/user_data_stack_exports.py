# SPDX-License-Identifier: GPL-2.0
"""Stacks that the kernel has recorded, in each export and through perf inject."""

import json
import os
import struct

from user_data_file import main
from user_data_inject import READERS, SCRIPT, parse
from user_data_scripts import ScriptTest, message, varints
from user_data_strip import OLDER

WORKLOAD = os.path.realpath(f"{os.path.dirname(__file__)}/../user_data/export-stack.py")
RECORD_USER_DATA = 32


def line(text):
    with open(WORKLOAD, encoding="ascii") as source:
        return next(number for number, each in enumerate(source, 1) if text in each)


FIRST, SECOND = line("the first twin"), line("the second twin")
# The stacks of the workload, from the outermost frame.
STACKS = [("<module>", *frames, "touch") for frames in
          ([f"<lambda>:{FIRST}"], [f"<lambda>:{SECOND}"], ["deep"] * 998, ["child"])]
# The function, the line and the first line of the callers of the deepest touch()
CALLERS = [("deep", line("the call of touch"), line("def deep")),
           *[("deep", line("the call of deep"), line("def deep"))] * 997]


def record_types(data):
    pos, size = struct.unpack_from("QQ", data, 40)
    end, types = pos + size, set()
    while pos < end:
        kind, _, size = struct.unpack_from("IHH", data, pos)
        types.add(kind)
        pos += size
    return types


class Recorded(ScriptTest):
    def record(self, *options, event="page-faults:u"):
        self.perf("record", "--no-buildid-cache", "--no-bpf-event", "-e", event, "-c1",
                  "-m", "16M", "-o", "perf.data", *options, "--user-data", "python:stack", "--",
                  "/usr/bin/python3", "-I", "-S", WORKLOAD)

    def check(self, stacks):
        self.assertEqual({tuple(stack) for stack in stacks if stack[-1] == "touch"}, set(STACKS))

    def in_stackcollapse(self):
        folded = self.perf(*self.script("stackcollapse", "--no-comm"))
        return [each.rsplit(" ", 1)[0].split(";") for each in folded.splitlines()]

    def in_flamegraph(self):
        # The tree is too deep for the json module.
        text = self.perf(*self.script("flamegraph", "--no-comm", "-fjson", "-o-"))
        stack = []
        for node in text.split('{"n": "')[1:]:
            stack.append(node.split('"')[0])
            yield stack[1:] or ["all"]
            del stack[len(stack) - node.count("]}"):]

    def in_gecko(self):
        self.perf(*self.script("gecko", "--save-only", "out"))
        for thread in json.loads(self.read("out"))["threads"]:
            stacks = {None: []}
            for number, (prefix, frame) in enumerate(thread["stackTable"]["data"]):
                text = thread["stringTable"][thread["frameTable"]["data"][frame][0]]
                name, file = text.rsplit(" (in ", 1)
                stacks[number] = stacks[prefix] + [name] * (file != "user data)")
            yield from (stacks[each[0]] for each in thread["samples"]["data"])

    def in_pprof(self):
        """Each frame, from the innermost, is its function, its line and its first line."""
        profile = self.profile()
        functions = [message(each) for each in profile[5]]
        frames = []
        for location in map(message, profile[4]):
            if 4 not in location:
                frames.append(("[unknown]", 0, 0))
                continue
            place = message(location[4][0])
            function = functions[place[1][0] - 1]
            frames.append((profile[6][function[2][0]].decode(), sum(place.get(2, [])),
                           sum(function.get(5, []))))
        return [[frames[number - 1] for number in varints(message(each)[1][0])]
                for each in profile[2]]

    def in_json(self):
        self.perf("data", "convert", "--to-json", "out", "--force")
        return [[(frame["function"], frame.get("line"), frame.get("first_line"))
                 for frame in each.get("user_stack", [])]
                for each in json.loads(self.read("out"))["samples"]]

    def test_exports(self):
        self.record()
        for export in self.in_stackcollapse, self.in_flamegraph, self.in_gecko:
            with self.subTest(export.__name__):
                self.check(export())

        in_pprof, in_json = self.in_pprof(), self.in_json()
        self.check([frame[0] for frame in reversed(stack)] for stack in in_pprof)
        for stacks in in_pprof, in_json:
            self.assertIn(CALLERS, [stack[1:-1] for stack in stacks])
        self.assertEqual({frame for stack in in_json for frame in stack[1:]
                          if frame[0] == "<lambda>" and stack[0][0] == "touch"},
                         {("<lambda>", FIRST, FIRST), ("<lambda>", SECOND, SECOND)})

    def chains(self, path, perf="perf"):
        """The first word of the name of each frame, for the samples in touch()."""
        text = self.perf(*SCRIPT, "--no-inline", "-i", path, perf=perf)
        chains = [(pid, [frame.split()[0] for frame in frames])
                  for pid, frames in parse(text.replace(" [unknown]", " ?"))]
        return [each for each in chains if "touch" in each[1]]

    def test_plain_chains(self):
        if not os.access(OLDER, os.X_OK):
            self.skipTest(f"there is no {OLDER}")

        modes = ["fp", "dwarf,4096"]
        if b"--merge-callchains" in self.run_perf("script", "-h").stderr:
            modes.append("fp,defer")

        for options in [], *(["--call-graph", mode] for mode in modes):
            with self.subTest(options):
                self.record(*options, event="page-faults" if options else "page-faults:u")
                self.perf("inject", "--user-stacks", "-i", "perf.data", "-o", "out")
                self.assertNotIn(RECORD_USER_DATA, record_types(self.read("out")))

                expected = self.chains("perf.data")
                self.assertIn(998, [frames.count("deep") for _, frames in expected])
                if options and not os.geteuid():
                    self.assertIn("vfs_read", [name for _, frames in expected for name in frames])
                for perf in READERS:
                    self.assertEqual(self.chains("out", perf), expected, perf)

                shown = self.perf(*SCRIPT, "--no-inline", "-i", "out", perf=OLDER)
                for first in FIRST, SECOND:
                    self.assertIn(f" <lambda> {WORKLOAD}:{first}\n", shown)

    def test_inject_keeps_or_drops_the_names(self):
        self.record("--call-graph", "dwarf,4096")
        os.rename(f"{self.dir}/perf.data", f"{self.dir}/in")
        known = self.run_perf("inject", "-h").stderr.decode()

        def values(path):
            return self.perf("script", "-G", "-F", "udata", "-i", path)

        expected = values("in")
        self.assertIn('"touch"', expected)
        self.assertIn(RECORD_USER_DATA, record_types(self.read("in")))
        for option in "-f", "-b", "-B", "--buildid-all", "--jit", "--convert-callchain":
            if option in known:
                with self.subTest(option):
                    self.perf("inject", option, "-i", "in", "-o", "out")
                    self.assertEqual(values("out"), expected)

        # The frames of the interpreter must not have become addresses of the native chain.
        if "--convert-callchain" in known:
            self.assertEqual(self.chains("out"), self.chains("in"))

        pipe = self.run_perf("inject", "-i", "in").stdout
        self.perf("inject", "-o", "out", stdin=pipe)
        self.assertEqual(values("out"), expected)

        for option in "--strip-user-data", "--aslr":
            if option in known:
                with self.subTest(option):
                    for source, stdin in ("in", None), ("-", pipe):
                        self.perf("inject", option, "-i", source, "-o", "out", stdin=stdin)
                        self.assertNotIn(RECORD_USER_DATA, record_types(self.read("out")))

    def test_module(self):
        try:
            from perf import data, session  # pylint: disable=import-outside-toplevel
        except ImportError:
            self.skipTest("there is no module 'perf' that can read a recording")

        self.record()
        functions = set()
        session(data(f"{self.dir}/perf.data"),
                sample=lambda each: functions.add(each.user_data["function"])).process_events()
        self.assertIn("touch", functions)


if __name__ == "__main__":
    main()
