# SPDX-License-Identifier: GPL-2.0
"""What the tests of the export scripts share: a recording, and ways to open the exports."""

import gzip
import html.parser
import os
import shutil
import struct
import subprocess

from user_data_file import BASE, NULL, STRING, UNSIGNED, Event, PerfTest, Recording, Value
from user_data_recordings import Waits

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


def varints(data):
    number = shift = 0
    for byte in data:
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield number
            number = shift = 0


def message(data):
    """The fields of a protobuf message: a list of integers or of bytes for each number."""
    fields, rest = {}, iter(data)
    for tag in varints(rest):
        value = next(varints(rest))
        fields.setdefault(tag >> 3, []).append(
            bytes(next(rest) for _ in range(value)) if tag & 7 else value)
    return fields


class ScriptTest(PerfTest):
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

    def browse(self):
        browser = shutil.which("chromium") or shutil.which("chromium-browser")
        if not browser:
            self.skipTest("chromium is not installed")
        return subprocess.run([browser, "--headless", "--no-sandbox", "--disable-gpu",
                               "--disable-background-networking", "--disable-component-update",
                               "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=800,600",
                               f"--user-data-dir={self.dir}/browser", "--dump-dom",
                               f"file://{self.dir}/flamegraph.html"],
                              capture_output=True, check=True, timeout=300).stdout.decode()

    def export_pprof(self, *args):
        if not shutil.which("go"):
            self.skipTest("go is not installed")
        self.perf(*self.script("pprof", *args))

    def pprof(self, *args):
        return subprocess.run(["go", "tool", "pprof", *args, "profile.pb.gz"], cwd=self.dir,
                              capture_output=True, check=True, timeout=300).stdout.decode()

    def profile(self, *args, **kwargs):
        self.perf(*self.script("pprof", *args), **kwargs)
        return message(gzip.decompress(self.read("profile.pb.gz")))

    def waits(self):
        """One long wait and three short ones, between two samples of the CPU."""
        rec = Waits()
        rec.run("a")
        rec.wait("a", 900)
        for _ in range(3):
            rec.wait("b", 100, preempted=True)
        rec.run("b")
        return rec
