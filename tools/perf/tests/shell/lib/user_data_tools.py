# SPDX-License-Identifier: GPL-2.0
"""Values in perf's other tools, and what perf says when a filter or a key finds little."""

import fcntl
import fnmatch
import os
import pty
import random
import re
import select
import struct
import subprocess
import termios

from user_data_file import (BASE, DENIED, FAULT, NULL, PID, STRING, Event, PerfTest, Recording,
                            Value, main)
from user_data_recordings import counted, statements


def filters(*terms):
    return [f"--user-data-filter={term}" for term in terms]


class Hints(PerfTest):
    def setUp(self):
        super().setUp()
        self.write(counted({"acme": 5, "initech": 3, "'quoted'": 1, "a,b": 1, "x*": 1,
                            "\x1b[2J": 1}))

    def said(self, *args):
        result = self.run_perf(*args)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr.decode()

    def test_nothing_matches(self):
        for tool in (["report", "--stdio"], ["report", "--stdio", "-q"], ["script"],
                     ["annotate", "--stdio"], ["diff", "perf.data", "perf.data"]):
            said = self.said(*tool, *filters("s=globex"))
            self.assertIn("matches no sample of perf.data", said)
            self.assertIn("Some values of `s' are:\n    acme\n    initech\n", said)
            self.assertNotIn("has no samples", said)
            self.assertNotIn("\x1b", said)

    def test_terms_that_exclude_each_other(self):
        said = self.said("script", *filters("s=acme", "id=1"))
        self.assertIn("matches no sample", said)
        self.assertNotIn("No sample has", said)

    def test_what_was_meant(self):
        for typed, meant in {"s='acme'": ["s=acme"], "s=acme,initech": ["s=acme", "s=initech"],
                             "s='acme', 'initech'": ["s=acme", "s=initech"], "s=ac*": ["s~ac*"],
                             "s=~ac*": ["s~ac*"], "s~'ac*'": ["s~ac*"], "s~cm": ["s~*cm*"],
                             "s=acme,id=0": ["s=acme", "id=0"], "s!='acme'": ["s!=acme"],
                             "s!=ac*,in*": ["s!~ac*", "s!~in*"]}.items():
            self.assertEqual(re.findall("--user-data-filter '(.*?)'",
                                        self.said("script", *filters(typed))), meant, typed)
        self.assertIn("'id=0' --user-data-filter 'id=1'",
                      self.refusal("script", *filters("id=0,1")))
        self.assertIn("are:\n    initech\n    acme", self.said("script", *filters("s=INITECH")))

    def test_values_that_look_like_mistakes(self):
        for text in ("'quoted'", "a,b", "x*"):
            self.assertEqual(self.rows("s", *filters("s=" + text)), {text: 1})
            self.assertEqual(self.said("script", *filters("s=" + text, "s!=absent")), "")

    def test_one_alternative_is_not_there(self):
        self.assertIn("No sample has `s=acne'", self.said("script", *filters("s=acme", "s=acne")))

    def test_patterns_take_characters(self):
        rng, letters = random.Random(1), "abé日😀"
        texts = {"".join(rng.choices(letters, k=rng.randrange(1, 5))) for _ in range(200)}
        self.write(counted(dict.fromkeys(texts, 1)))
        parts = [*letters, "?", "?", "*", "*", "[aé]", "[!日]", "[b-日]"]
        for pattern in ["?", "??", *("".join(rng.choices(parts, k=rng.randrange(1, 5)))
                                     for _ in range(60))]:
            self.assertEqual({line.split('"')[1] for line in self.udata(*filters("s~" + pattern))},
                             set(fnmatch.filter(texts, pattern)), pattern)

    def test_many_stars(self):
        self.write(counted({"a" * 200: 1, "a" * 200 + "b": 2}, size=256))
        self.assertEqual(len(self.udata(*filters("s~" + "*a" * 30 + "*b"))), 2)

    def test_a_group_whose_leader_has_no_samples(self):
        values = [Value("s", STRING)]
        rec = Recording(Event([8], values), Event([8], values, config=1))
        rec.sample(b"acme", event=0, times=2)
        rec.sample(b"initech", event=1, times=3)
        self.write(rec)
        text = self.perf("report", "--stdio", "--group", "-n", "--sort", "s", *filters("s=initech"))
        self.assertRegex(text, r"100.00% .* 3 +initech")
        self.assertIn("# User data: s: 3 ok", text)

    def test_a_key_that_is_mostly_missing(self):
        for status, advice in {NULL: "sets it", FAULT: "numa_balancing", DENIED: "as root"}.items():
            self.write(counted({"acme": 2, status: 98}))
            self.assertRegex(self.said("report", "--stdio", "-s", "s,id"),
                             rf"`s' is missing in 98 of 100 samples, all as \[.*\n"
                             rf".*{advice}.*'s~\*'")
        self.write(counted({"acme": 20, NULL: 80}))
        self.assertNotIn("missing", self.said("report", "--stdio", "-s", "s"))


class Diff(PerfTest):
    def setUp(self):
        super().setUp()
        self.write(counted({"acme": 6, "initech": 2, "gone": 2}), "old")
        self.write(counted({"initech": 7, "acme": 2, "new": 1}), "new")

    def diff(self, *args):
        return sorted(" ".join(line.split()) for line in
                      self.perf("diff", "-q", *args, "old", "new").splitlines() if line)

    def test_sort(self):
        # As in perf report, the name wins over the abbreviation of "symbol".
        for key in ("s", "udata:s"):
            self.assertEqual(self.diff("--sort", key), ["+10.00% new", "20.00% +50.00% initech",
                                                        "20.00% gone", "60.00% -40.00% acme"])

    def test_filter(self):
        self.assertEqual(self.diff("--sort", "comm,s", *filters("s=acme", "s=initech")),
                         ["25.00% +52.78% server initech", "75.00% -52.78% server acme"])

    def test_statements_pair_by_their_ids(self):
        self.write(statements(("select a", 5), ("execute s", 6)), "old")
        self.write(statements(("execute s", 7), *[("select t.a", 5)] * 3), "new")
        self.assertEqual(self.diff("--sort", "query"), [
            "+25.00% execute s /* query_id 7 */", "50.00% +25.00% select a", "50.00% execute s"])

    def test_unknown(self):
        for args in (["--sort", "sql"], filters("sql=1")):
            self.assertIn("is named: s, id", self.refusal("diff", *args, "old", "new"))
        self.write(Recording(Event()), "new")
        self.assertIn("There is no user data", self.refusal("diff", "-s", "s", "old", "new"))


class Annotate(PerfTest):
    def test_filter(self):
        self.write(b"void work(void) { asm(\"nop; nop; nop; nop\"); }", "work.c")
        try:
            subprocess.run(["cc", "-shared", "-nostdlib", "-Wl,--build-id=none", "-o", "work.so",
                            "work.c"], cwd=self.dir, check=True)
            listing = subprocess.run(["objdump", "-d", "work.so"], cwd=self.dir, check=True,
                                     capture_output=True, text=True).stdout
        except FileNotFoundError as err:
            self.skipTest(err)

        nops = re.findall(r"^ *(\w+):.*nop", listing, re.MULTILINE)
        rec = counted({})
        rec.mmap(PID, path=f"{self.dir}/work.so", inode=1)
        for text, nop, times in ((b"acme", 0, 3), (b"acme", 1, 1), (b"initech", 2, 4)):
            rec.sample(text, bytes(8), stack=(BASE + int(nops[nop], 16),), times=times)
        self.write(rec)

        def shares(*args):
            return re.findall(r"^ *([1-9][\d.]*) *: *(\w+):",
                              self.perf("annotate", "--stdio", *args), re.MULTILINE)
        self.assertEqual(shares(), list(zip(("37.50", "12.50", "50.00"), nops)))
        self.assertEqual(shares(*filters("s=acme")), list(zip(("75.00", "25.00"), nops)))


class Browser(PerfTest):
    ESC, DOWN = b"\x1b", b"\x1bOB"

    def press(self, keys, shown):
        os.write(self.terminal, keys)
        screen = b""
        while shown.encode() not in screen:
            self.assertTrue(select.select([self.terminal], [], [], 30)[0], screen)
            screen += os.read(self.terminal, 65536)

    def start(self, *args, rec=None):
        if self.run_perf("check", "feature", "-q", "libslang").returncode:
            self.skipTest("perf was built without libslang")
        self.write(rec or counted({"acme": 5, "initech": 3, "globex": 2}))
        self.terminal, other = pty.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        perf = subprocess.Popen(["perf", "report", "--tui", *args], cwd=self.dir, stdin=other,
                                stdout=other, stderr=other, start_new_session=True,
                                env={**os.environ, "TERM": "xterm", "PERF_CONFIG": os.devnull},
                                preexec_fn=lambda: os.close(os.open(os.ttyname(other), os.O_RDWR)))
        os.close(other)
        self.addCleanup(lambda: (perf.kill(), perf.wait(), os.close(self.terminal)))
        # It warns that the recording has no kernel symbols.
        self.press(b"", "Press any key")
        self.press(b" ", "Overhead")
        self.dumps = 0

    def shown(self):
        """The shares and values of the rows."""
        self.press(b"P", "written")
        self.dumps += 1
        return [" ".join(line.lstrip("+- ").split()) for line in
                self.read(f"perf.hist.{self.dumps - 1}").decode().splitlines()]

    def test_zoom(self):
        self.start("--sort", "id,s")
        self.press(b"m", "Zoom into s acme")
        self.press(b"\r", "id: 0")
        self.assertEqual(self.shown(), ["50.00% 0 acme", "20.00% 0 globex"])
        self.press(b"m", "Zoom into s acme")
        self.press(self.DOWN + b"\r", "s: acme")
        self.assertEqual(self.shown(), ["50.00% 0 acme"])
        self.press(self.ESC, "globex")
        self.assertEqual(len(self.shown()), 2)
        self.press(b"m", "Zoom out of id 0")
        os.write(self.terminal, b"\r")
        self.assertEqual(len(self.shown()), 3)

    def test_zoom_into_a_statement(self):
        self.start("--sort", "query,query_id",
                   rec=statements(("select a", 5), ("select t.a", 5), "select a", ("select a", 6)))
        self.press(b"m", "Zoom into query select a")
        self.press(b"\r", "query: select a")
        self.assertEqual(self.shown(), ["50.00% select a 5", "25.00% select a [null]"])

    def test_zoom_in_a_hierarchy(self):
        self.start("--sort", "id,s", "--hierarchy")
        self.press(b"m", "Zoom into id 0")
        self.press(self.DOWN + b"\r", "id: 0")
        self.assertEqual(self.shown(), ["100.00% 0"])
        self.press(self.ESC, "30.00%")
        self.assertEqual(self.shown(), ["70.00% 0", "30.00% 1"])


if __name__ == "__main__":
    main()
