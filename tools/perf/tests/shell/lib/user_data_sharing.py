# SPDX-License-Identifier: GPL-2.0
"""What every export must do: keep secrets, keep names, take any bytes, and fail if it is empty."""

import gzip
import json
import os
import re
import shutil
import stat
import struct
import subprocess
from collections import Counter

from user_data_file import (BASE, CUT, DENIED, FAULT, IN_LAYOUT, NO_USER, NULL, OK, STRING,
                            UNSIGNED, Event, PerfTest, Recording, Value, main, padded, string)
from user_data_recordings import (ABSENT, GO, POSTGRES, Patched, Tracepoint, bound, compressed,
                                  decoded, item, labelled, python, python_frame, python_sample, u64)
from user_data_scripts import PERF_DIR, SCRIPTS, message, varints

EXPORTS = "pprof", "flamegraph", "stackcollapse", "gecko", "json"
NAMING = {"pprof": "--label", "json": "--user-data"}
STATEMENT = b"alter role r password 'swordfish'"
HEADER_CMDLINE = 11

# Each is a name that some viewer would shorten, split, or take for another.
FUNCTIONS = [
    "<app::Xml as app::Format>::write", "<app::Csv as app::Format>::write", "<module>", "<=>",
    "Table<int>::operator()(long) const", "Table<unsigned long>::operator()(long) const",
    "(anonymous namespace)::step(int)", "non-virtual thunk to Base::run()", "Base::run()",
    "Lshop/Cart;::add(Ljava/lang/String;)V", "<[u8; 4] as Hash>::hash", "block (2 levels) in each",
    "JS:*render /srv/app.js:10:3", "Shop\\Cart::größe", "T<" + "long, " * 2000 + "A>::f()",
    "T<" + "long, " * 2000 + "B>::f()"]


def postgres(name="sql", expr="postgres", plain=False):
    """A statement as the preset records it, or with plain, as it does for a 32-bit server."""
    statement, query = (decoded(STRING, POSTGRES, part, 0, [1], [2, 2048]) for part in (0, 1))
    rec = bound([name, "query"], {1: [item(STRING, 1) if plain else statement, query]}, version=4)
    rec.sample(bound=(1, OK), items=[(1, OK, STATEMENT)])

    names = rec.names()
    for each, text in (name, expr), ("query", "postgres"):
        names = names.replace(string(each) + string(""), string(each) + string(text), 1)
    rec.names = lambda: padded(names)
    return rec


class Exports(PerfTest):
    def setUp(self):
        super().setUp()
        self.need_python_scripting()
        os.environ["PERF_EXEC_PATH"] = PERF_DIR
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
        self.addCleanup(os.umask, os.umask(0))
        self.pid = os.getpid()

    def command(self, export, *names):
        """The command that writes the file "out", with only these values if any are named."""
        named = [NAMING.get(export, "--root"), ",".join(names)] if names else []
        if export == "json":
            return "data", "convert", "--force", "--to-json", "out", *named
        output = {"gecko": ["--save-only"], "flamegraph": ["-f", "json", "-o"]}.get(export, ["-o"])
        return "script", "-s", f"{SCRIPTS}/{export}.py", "--", *output, "out", *named

    def export(self, export, *names):
        self.perf(*self.command(export, *names))
        return gzip.decompress(self.read("out")) if export == "pprof" else self.read("out")

    def values(self, export, *names):
        """The sets of NAME=VALUE that the samples have."""
        data = self.export(export, *names)
        if export == "pprof":
            profile = message(data)
            texts = [each.decode() for each in profile[6]]
            sets = [[f"{texts[label[1][0]]}={texts[label[2][0]]}"
                     for label in map(message, message(sample).get(3, []))]
                    for sample in profile[2]]
            sets = [set(each) - {"comm=server", "pid=100", "tid=100"} for each in sets]
        elif export == "json":
            sets = [[f"{name}={value}" for name, value in
                     {**each.get("user_data", {}), **each.get("user_data_missing", {})}.items()]
                    for each in json.loads(data)["samples"]]
        else:
            sets = [[frame for frame in stack if "=" in frame]
                    for stack in self.stacks(export, data)]
        return {frozenset(each) for each in sets}

    def stacks(self, export, data):
        """How many samples have each stack, whose frames are from the outermost."""
        stacks = Counter()
        if export == "pprof":
            profile = message(data)
            names = [profile[6][message(each)[2][0]].decode() for each in profile.get(5, [])]
            frames = [names[message(each[4][0])[1][0] - 1] if 4 in each else "[unknown]"
                      for each in map(message, profile[4])]
            for sample in map(message, profile[2]):
                stack = [frames[frame - 1] for frame in varints(sample[1][0])]
                stacks[tuple(stack[::-1])] += next(varints(sample[2][0]))
        elif export == "flamegraph":
            todo = [((), node) for node in json.loads(data)["c"]]
            for stack, node in todo:
                stacks[(*stack, node["n"])] += node["v"]
                todo += [((*stack, node["n"]), child) for child in node["c"]]
        elif export == "stackcollapse":
            for line in data.decode().splitlines():
                stack, count = line.rsplit(" ", 1)
                stacks[tuple(stack.split(";"))] += int(count)
        elif export == "gecko":
            for thread in json.loads(data)["threads"]:
                names = [re.sub(r" \(in [^)]*\)$", "", thread["stringTable"][frame[0]])
                         for frame in thread["frameTable"]["data"]]
                table = []
                for prefix, frame in thread["stackTable"]["data"]:
                    table.append((*(() if prefix is None else table[prefix]), names[frame]))
                stacks.update(table[sample[0]] for sample in thread["samples"]["data"])
        else:
            stacks.update(tuple(frame.get("symbol", "[unknown]") for frame in each["callchain"])
                          [::-1] for each in json.loads(data.decode())["samples"])
        return +stacks

    def functions(self, export):
        """How many samples each function has by itself."""
        counts = Counter()
        for stack, count in self.stacks(export, self.export(export)).items():
            counts[stack[-1]] += count
        return counts

    def with_functions(self, rec, names):
        """Give rec functions of 16 bytes each from BASE on, by a JIT map with our pid."""
        path = f"/tmp/perf-{self.pid}.map"
        with open(path, "wb") as out:
            for number, name in enumerate(names):
                out.write(b"%x 10 %s\n" % (BASE + 16 * number, name))
        self.addCleanup(lambda: os.path.exists(path) and os.unlink(path))
        rec.exec(self.pid)
        rec.mmap(self.pid, path="//anon", inode=1)
        return rec

    def many_functions(self, callchain):
        rec = self.with_functions(Recording(Event(callchain=callchain)),
                                  [name.encode() for name in FUNCTIONS])
        for number in range(len(FUNCTIONS)):
            rec.sample(pid=self.pid, stack=(BASE + 16 * number,), times=number + 1)
        self.write(rec)
        return {name: number + 1 for number, name in enumerate(FUNCTIONS)}

    def top(self, *args):
        if not shutil.which("go"):
            self.skipTest("go is not installed")
        self.export("pprof")
        text = subprocess.run(["go", "tool", "pprof", "-top", "-sample_index=samples", *args,
                               "-nodefraction=0", "out"], cwd=self.dir, capture_output=True,
                              check=True, timeout=300).stdout.decode()
        rows = re.findall(r"^ *([1-9]\d*) +\S+% +\S+% +\d+ +\S+% +(.*)$", text, re.MULTILINE)
        return {name: int(own) for own, name in rows}


class Secrets(Exports):
    def test_statement_only_by_name(self):
        for name, expr, plain in [("sql", "postgres", False), ("stmt", "stmt=postgres", False),
                                  ("postgres.sql", "postgres", False), ("sql", "postgres", True),
                                  ("s", " s = postgres : string[99]", True)]:
            self.write(postgres(name, expr, plain))
            for export in EXPORTS:
                with self.subTest(name=name, plain=plain, export=export):
                    data = self.export(export)
                    self.assertNotIn(b"swordfish", data)
                    if export in ("pprof", "gecko", "json"):
                        self.assertIn(b"alter role r password $1", data)
                    self.assertIn(b"swordfish", self.export(export, name))

    def test_own_variable_is_exported(self):
        for expr in "sql", "sql=::postgres", "sql=postgres->text", "sql=postgres::last":
            self.write(postgres("sql", expr, plain=True))
            for export in "pprof", "gecko", "json":
                self.assertIn(b"swordfish", self.export(export), (expr, export))

    def mode(self):
        return stat.S_IMODE(os.stat(f"{self.dir}/out").st_mode)

    def test_mode(self):
        self.write(postgres())
        for export in EXPORTS:
            self.export(export)
            self.assertEqual(self.mode(), 0o600, export)

            self.write(b"stale" * 10000, "out")
            os.chmod(f"{self.dir}/out", 0o666)
            self.assertNotIn(b"stale", self.export(export))
            self.assertEqual(self.mode(), 0o600, export)
            os.unlink(f"{self.dir}/out")

    def test_mode_of_standard_output(self):
        self.write(postgres())
        for before, mode in (b"", 0o600), (b"a log\n", 0o666):
            os.chmod(self.write(before, "out"), 0o666)
            with open(f"{self.dir}/out", "ab") as out:
                subprocess.run(["perf", "script", "report", "stackcollapse"], cwd=self.dir,
                               stdin=subprocess.DEVNULL, stdout=out, check=True)
            self.assertEqual((self.read("out"), self.mode()),
                             (before + b"server;[unknown] 1\n", mode))


class Names(Exports):
    def test_functions(self):
        for callchain in True, False:
            expected = self.many_functions(callchain)
            for export in EXPORTS:
                semicolon = ":" if export == "stackcollapse" else ";"
                self.assertEqual(self.functions(export),
                                 {name.replace(";", semicolon): count
                                  for name, count in expected.items()}, export)

    def test_functions_in_pprof(self):
        expected = self.many_functions(callchain=True)
        self.assertEqual(self.top(), expected)

    def test_one_name_in_two_files(self):
        self.write(python(*(python_sample(python_frame("<module>", file))
                            for file in ("a.py", "a.py", "b (old).py"))))
        self.assertIn(b"<module> (in b [old].py)", self.export("gecko"))
        self.assertEqual([(node["n"], node["c"][0]["v"])
                          for node in json.loads(self.export("flamegraph"))["c"][0]["c"][:2]],
                         [("<module>", 2), ("<module>", 1)])
        top = self.top("-filefunctions", "-show=module")
        self.assertEqual(top, {"<module> a.py": 2, "<module> b (old).py": 1})

    def test_address_without_symbol(self):
        rec = self.with_functions(Recording(Event(callchain=True)), [b"main"])
        rec.sample(pid=self.pid, stack=(BASE + 0x500, BASE), times=2)
        rec.sample(pid=self.pid, stack=(BASE + 0x600, BASE))
        self.write(rec)
        for export in EXPORTS:
            self.assertEqual(self.functions(export), {"[unknown]": 3}, export)
        self.assertEqual({int(row.split()[0], 16): own
                          for row, own in self.top("-addresses").items()},
                         {BASE + 0x500: 2, BASE + 0x600: 1})

    def test_inlined_function(self):
        if not shutil.which("cc"):
            self.skipTest("there is no compiler")
        self.write(b"volatile int n;\n"
                   b"static inline __attribute__((always_inline)) void inner(void) { n++; }\n"
                   b"void outer(void) { inner(); }\n", "a.c")
        subprocess.run(["cc", "-g", "-O2", "-fcf-protection=none", "-nostdlib", "-static",
                        f"-Wl,-e,outer,-Ttext-segment={BASE:x}", "-o", "a.out", "a.c"],
                       cwd=self.dir, check=True)
        entry, = struct.unpack_from("P", self.read("a.out"), 24)

        rec = Recording(Event(callchain=True))
        rec.exec(200)
        rec.mmap(200, path=f"{self.dir}/a.out", inode=1)
        rec.sample(pid=200, stack=(entry,))
        self.write(rec)

        # Not every version finds inlined functions without --call-graph dwarf.
        report = self.perf("report", "--stdio", "--no-children", "-g", "folded,0,caller,count")
        frames = tuple(re.search("^1 (outer.*)", report, re.MULTILINE)[1].split(";"))
        self.assertIn(frames, [("outer", "inner (inlined)"), ("outer",)])
        for export in EXPORTS[:-1]:
            self.assertEqual([stack[-len(frames):]
                              for stack in self.stacks(export, self.export(export))], [frames])

    def of_any_bytes(self):
        cmdline = struct.pack("<II8s", 1, 8, b"arg\xfe")
        rec = self.with_functions(
            Recording(Event(callchain=True), foreign={HEADER_CMDLINE: cmdline}), [b"f\xff\x1b"])
        rec.records = [each.replace(b"server", b"a;\n\xd0\xb6\xd0") for each in rec.records]
        rec.sample(pid=self.pid)
        rec.sample()
        self.write(rec)

    def test_any_bytes(self):
        self.of_any_bytes()
        for export in EXPORTS:
            name = "f\\xff\x1b" if export == "json" else r"f\xff\x1b"
            self.assertEqual(self.functions(export), {name: 1, "[unknown]": 1}, export)

        converted = json.loads(self.read("out").decode())
        self.assertEqual((converted["headers"]["cmdline"], converted["samples"][0]["comm"]),
                         ([r"arg\xfe"], "a;\nж\\xd0"))
        self.assertIn(r"a:\nж\xd0;[unknown] 1", self.export("stackcollapse").decode())
        self.assertEqual(json.loads(self.export("gecko"))["threads"][0]["name"], r"a;\nж\xd0")
        self.assertIn(r"/nonexistent/a;\nж\xd0".encode(), message(self.export("pprof"))[6])
        self.perf("script", "report", "flamegraph", "--", "--template", "")
        self.assertIn(r"arg\\xfe", self.read("flamegraph.html").decode())

    def test_any_bytes_in_a_script(self):
        self.of_any_bytes()
        script = self.write(b"def process_event(d):\n"
                            b"    frame = d['callchain'][0]\n"
                            b"    print(ascii([d['comm'], d.get('symbol'), frame['dso'][-7:]]))\n",
                            "dump.py")
        self.assertEqual(self.perf("script", "-s", script).splitlines(), [
            ascii(["a;\nж\\xd0", "f\\xff\x1b", f"-{self.pid}.map"[-7:]]),
            ascii(["a;\nж\\xd0", None, ";\nж\\xd0"])])


class Samples(Exports):
    def test_tracepoint(self):
        rec = self.with_functions(Tracepoint(), [b"mark"])
        for _ in range(3):
            rec.hit(self.pid)
        self.write(rec)
        for export in EXPORTS:
            self.assertEqual(self.functions(export), {"mark": 3}, export)

    def test_compressed(self):
        self.write(compressed(labelled(b"a")))
        for export in EXPORTS:
            self.assertEqual(self.values(export, "a"), {frozenset(["a=v"])}, export)

    def test_nothing_to_export(self):
        self.write(Recording(Event()))
        for export in EXPORTS:
            self.assertIn("no samples", self.refusal(*self.command(export)))
            self.assertEqual(os.listdir(self.dir), ["perf.data"])

        self.write(labelled(b"a"))
        for export in EXPORTS:
            self.assertIn("user data named b.", self.refusal(*self.command(export, "b")))
        self.assertIn("no samples", self.refusal("script", "--user-data-filter", "a=w",
                                                 *self.command("stackcollapse")[1:]))

    def gecko(self, rec, *events):
        for event in events:
            rec.time += 4000000 - 1000
            rec.sample(event=event)
        os.utime(self.write(rec), (0, 1700000000))
        profile = json.loads(self.export("gecko"))
        return profile["meta"], [each[1] for each in profile["threads"][0]["samples"]["data"]]

    def test_times_in_gecko(self):
        # Each sample has a period of 1000, and they are 4 ms apart.
        meta, times = self.gecko(Recording(Event()), 0, 0, 0)
        self.assertEqual((meta["interval"], meta["startTime"], times),
                         (0.001, 1700000000000 - 8, [0, 4, 8]))

        faults = Event(config=2)
        self.assertEqual(self.gecko(Recording(faults), 0, 0, 0)[0]["interval"], 4)
        at_50_hz = Patched([(16, "Q", 50), (40, "Q", 1 << 18 | 1 << 10)], faults)
        self.assertEqual(self.gecko(at_50_hz, 0, 0, 0)[0]["interval"], 20)

        meta, times = self.gecko(Recording(faults, Event()), 0, 1, 0, 1)
        self.assertEqual((meta["interval"], times), (0.001, [4, 12]))


class Labels(Exports):
    def check(self, export, names, *sets):
        self.assertEqual(self.values(export, *names), {frozenset(each) for each in sets}, export)

    def test_any_key(self):
        self.write(labelled(b"span name", b"type", b"a,b"))
        for export in EXPORTS:
            absent = [] if export in NAMING else ["%s=[null]"]
            for key, typed in [("span name", "span name"), ("span name", r"span\x20name"),
                               ("type", "type"), ("type", "udata:type"), ("a,b", r"a\x2cb")]:
                self.check(export, [typed], [f"{key}=v"], [each % key for each in absent])

    def test_own_labels_stay(self):
        self.write(labelled(b"comm", b"udata:comm", b"pprof::base"))
        self.check("pprof", [], ["udata:comm=v"], ["udata:udata:comm=v"], ["udata:pprof::base=v"])
        self.assertEqual(self.top("-tagfocus=comm=^server$"), {"[server]": 3})
        self.check("pprof", ["comm"], [])
        self.check("pprof", ["udata:comm"], ["udata:comm=v"], [])
        self.assertIn("comm=v;server;", self.export("stackcollapse", "comm").decode())

    def test_what_does_not_apply(self):
        rec = bound(["mine", "theirs"], {1: [item(STRING, 1), ABSENT]})
        for status in OK, NULL, FAULT:
            rec.sample(bound=(1, OK), items=[(1, status, b"" if status else b"x")])
        for layout, status in (1, DENIED), (0, NO_USER), (0, OK):
            rec.sample(bound=(layout, status))
        self.write(rec)

        sets = [[], *([f"mine={text}"] for text in ("x", "[null]", "[fault]", "[denied]"))]
        for export in EXPORTS:
            self.check(export, ["mine", "theirs"], *sets)
        for export in "pprof", "gecko", "json":
            self.check(export, [], *sets)

    def test_labels_that_were_not_read(self):
        word = u64(1)
        labels = decoded(UNSIGNED, GO, 0, 0, [1, 0, 0, 2, 3, 4, 5], [], name_field=0)
        rec = bound([Value("label0", STRING, source=IN_LAYOUT, name_field=0)], {1: [labels]},
                    version=4)
        pair = [(2, OK, word), (3, OK, b"a"), (4, OK, word), (5, OK, b"v")]
        for end in OK, CUT:
            rec.sample(bound=(1, OK), items=[*pair, (1, end, b"")])
        self.write(rec)

        for export in "pprof", "gecko", "json":
            self.check(export, [], ["a=v"], ["a=v", "labels=[cut]"])


if __name__ == "__main__":
    main()
