# SPDX-License-Identifier: GPL-2.0
"""Exporting user data, checked with the real pprof and a real browser."""

import html.parser
import json
import os
import re
import shutil
import struct
import subprocess

from user_data_decoders import python, python_frame, python_sample
from user_data_file import (BASE, NULL, STRING, UNSIGNED, Event, PerfTest, Recording, Value, main)

PERF_DIR = os.path.abspath(os.path.join(os.path.dirname(__file__), "../../.."))
# The directory is installed next to "tests", as it is in the source.
SCRIPTS = os.path.join(PERF_DIR, "scripts/python")

MARKUP = b"""a;"b" </script><script>document.title='run'</script><img src=x> \x1b\n\xff"""
SHOWN = r"""a;\"b\" </script><script>document.title='run'</script><img src=x> \x1b\n\xff"""
MAIN, PARSE = BASE + 0x10, BASE + 0x110


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.frames = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        if tag == "button" and "title" in dict(attrs):
            self.frames.append(dict(attrs)["title"])


class Export(PerfTest):
    def setUp(self):
        super().setUp()
        self.need_python_scripting()
        os.environ["PERF_EXEC_PATH"] = PERF_DIR
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"

        # Symbols come from a JIT map, which perf finds by the pid in its name.
        self.pid = os.getpid()
        jit_map = f"/tmp/perf-{self.pid}.map"
        with open(jit_map, "w", encoding="ascii") as out:
            out.write(f"{BASE:x} 100 main\n{BASE + 0x100:x} 100 parse\n")
        self.addCleanup(os.unlink, jit_map)

        values = [Value("id", UNSIGNED, size=8), Value("sql", STRING, 1)]
        self.rec = Recording(Event([8, 96], values, callchain=True),
                             Event([8, 96], values, callchain=True, config=2))
        self.rec.exec(self.pid)
        self.rec.mmap(self.pid, path="//anon", inode=1)
        self.sample(42, b"select 1", (PARSE, MAIN), times=6)
        self.sample(7, MARKUP, (PARSE, MAIN), times=2)
        self.sample(0, NULL, (MAIN,), times=2)
        self.write(self.rec)

    def sample(self, num, sql, stack, **kwargs):
        self.rec.sample(struct.pack("<Q", num), sql, pid=self.pid, stack=stack, **kwargs)

    def script(self, name, *args):
        return "script", "-s", os.path.join(SCRIPTS, name + ".py"), "--", *args

    def test_folded(self):
        folded = self.perf(*self.script("stackcollapse", "--root", "sql, id")).splitlines()
        self.assertEqual(folded, [
            "sql=[null];id=0;server;main 2",
            "sql=" + SHOWN.replace(";", r"\x3b") + ";id=7;server;main;parse 2",
            "sql=select 1;id=42;server;main;parse 6"])
        self.assertEqual(self.perf(*self.script("stackcollapse")).splitlines(),
                         ["server;main 2", "server;main;parse 8"])

    def test_unknown_name(self):
        for args in (["stackcollapse", "--root"], ["flamegraph", "--root"]):
            self.assertIn("user data named sq.", self.refusal(*self.script(*args, "sq")))

    def test_flame_graph_json(self):
        tree = json.loads(self.perf(*self.script("flamegraph", "--root", "id", "--root", "sql",
                                                 "-f", "json", "-o", "-")))
        self.assertEqual([(node["n"], node["c"][0]["n"]) for node in tree["c"]],
                         [("id=42", "sql=select 1"), ("id=7", "sql=" + SHOWN),
                          ("id=0", "sql=[null]")])

    def test_flame_graph_in_a_browser(self):
        self.perf(*self.script("flamegraph", "--root", "sql", "--template", "/nonexistent"))
        source = self.read("flamegraph.html").decode()
        self.assertEqual(source.count("</script"), 1)
        self.assertNotRegex(source, "https?:")

        browser = shutil.which("chromium") or shutil.which("chromium-browser")
        if not browser:
            self.skipTest("chromium is not installed")
        dom = subprocess.run([browser, "--headless", "--no-sandbox", "--disable-gpu",
                              "--disable-background-networking", "--disable-component-update",
                              "--host-resolver-rules=MAP * ~NOTFOUND",
                              f"--user-data-dir={self.dir}/browser", "--dump-dom",
                              f"file://{self.dir}/flamegraph.html"],
                             capture_output=True, check=True, timeout=300).stdout.decode()
        page = Page(dom)
        self.assertIn("<title>Flame graph</title>", dom)
        self.assertNotIn("img", page.tags)
        for frame in ("all: 10 samples, 100.00%", "sql=select 1: 6 samples, 60.00%",
                      f"sql={SHOWN}: 2 samples, 20.00%", "parse: 6 samples, 60.00%"):
            self.assertIn(frame, page.frames)

    def export_pprof(self, *args):
        if not shutil.which("go"):
            self.skipTest("go is not installed")
        result = self.run_perf(*self.script("pprof", *args))
        if b"needs the Python protobuf library" in result.stderr:
            self.skipTest("the Python protobuf library is not installed")
        self.assertEqual(result.returncode, 0, result.stderr)

    def pprof(self, *args):
        return subprocess.run(["go", "tool", "pprof", *args, "profile.pb.gz"], cwd=self.dir,
                              capture_output=True, check=True, timeout=300).stdout.decode()

    def top(self, *args):
        """Each function's own and cumulative samples."""
        rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(\S+)$",
                          self.pprof("-top", "-sample_index=samples", *args), re.MULTILINE)
        return {name: (int(own), int(total)) for own, total, name in rows}

    def test_pprof_labels(self):
        self.export_pprof()
        tags = re.findall(r"\( *([\d.]+)%\): (.*)", self.pprof("-tags"))
        self.assertEqual({name: float(share) for share, name in tags}, {
            "server": 100, "42": 60, "7": 20, "0": 20,
            "select 1": 60, SHOWN.replace('\\"', '"'): 20, "[null]": 20})
        self.assertIn("Type: cpu", self.pprof("-top"))
        self.assertEqual(self.top(), {"parse": (8, 8), "main": (2, 10)})
        self.assertEqual(self.top("-tagfocus=sql=^select"), {"parse": (6, 6), "main": (0, 6)})
        self.assertEqual(self.top("-tagfocus=id=^7$"), {"parse": (2, 2), "main": (0, 2)})

    def test_pprof_options(self):
        self.export_pprof("--numeric", "id", "--label", "comm")
        self.assertNotIn("sql", self.pprof("-tags"))
        self.assertEqual(self.top("-tagfocus=id=0:10"), {"parse": (2, 2), "main": (2, 4)})
        self.assertIn("user data named sq.", self.refusal(*self.script("pprof", "--label", "sq")))

    def test_pprof_has_files_and_lines(self):
        self.write(python(python_sample(python_frame("f"), python_frame("main", "b.py"))))
        self.export_pprof()
        self.assertRegex(self.pprof("-raw"), r" f a\.py:9\b.*\n.* main b\.py:0\b")

    def test_pprof_keeps_events_apart(self):
        self.sample(1, b"", (MAIN,), event=1, times=5)
        self.write(self.rec)
        self.export_pprof()
        self.assertRegex(self.pprof("-top"), "of 10us total")
        self.assertRegex(self.pprof("-top", "-sample_index=2"), "of 5000 total")


if __name__ == "__main__":
    main()
