# SPDX-License-Identifier: GPL-2.0
"""What perf makes of the items of runtimes, in states that a real one is seldom caught in."""

import os

from user_data_file import CUT, FAULT, SKIPPED, PerfTest, main
from user_data_recordings import (ROUND, Keyed, compressed, php_recording, python, python_frame,
                                  python_recording, python_sample, ruby_recording)
from user_data_strip import OLDER


class Stacks(PerfTest):
    def shown(self, rec):
        """The function of each sample, and the frames of the interpreter from the outermost."""
        self.write(rec)
        samples = self.perf("script", "-F", "ip,sym,udata").strip().split("\n\n")[:-1]
        lines = [sample.strip().splitlines() for sample in samples]
        names = [[frame.split(None, 1)[1] for frame in sample[:0:-1]] for sample in lines]
        return [(sample[0].split(" file=")[0].removeprefix("function="),
                 ";".join(name for name in frames if name != "[unknown]"))
                for sample, frames in zip(lines, names)]

    def test_wide_names(self):
        for order in "<>":
            self.assertEqual(self.shown(python_recording(order)),
                             [('"naïve"', "main;𠀀;сумма;naïve")])
            self.assertEqual(self.udata()[0], 'function="naïve" file="/é.py" line=9')

    def test_lines(self):
        self.write(python(*(python_sample(python_frame("f", unit=unit)) for unit in range(-1, 4))))
        self.assertEqual([line.split("line=")[1] for line in self.udata()[:-1]],
                         ["7", "7", "9", "8", "[null]"])

    def test_frames_of_the_interpreter(self):
        entry, shim = python_frame("x", owner=3), python_frame("__init__", "__init__")
        main, init = python_frame("main"), python_frame("__init__")
        self.assertEqual(self.shown(python(
            python_sample(entry, main), python_sample(shim, main), python_sample(init, shim, main),
            python_sample(entry), python_sample(entry, end=CUT))),
            [('"main"', "main"), ('"main"', "main"), ('"__init__"', "main;__init__"),
             ("[null]", ""), ("[cut]", "")])

    def test_half_built_python(self):
        main, old = python_frame("main"), python_frame("old")
        self.assertEqual(self.shown(python(
            python_sample(python_frame("freed", kind=0), main),
            python_sample(python_frame("elsewhere", unit=10), main),
            python_sample(old, main, first=0x5100),
            python_sample(python_frame("x", owner=3), old, second=2),
            python_sample(main, python_frame("freed", kind=0), old))),
            [("[fault]", "")] * 4 + [('"main"', "[fault];main")])

    def test_depth(self):
        rec = python(python_sample(*(python_frame(f"f{i}") for i in range(300))))
        self.assertEqual(self.shown(rec)[0][1], ";".join(f"f{i}" for i in range(299, -1, -1)))
        for limit, outermost in ([], "f299"), (["--max-stack=127"], "[cut]"):
            first = self.perf("script", "-F", "ip,sym", *limit).split("\n\n")[0]
            self.assertEqual(first.split()[-1], outermost)
            self.assertIn(f"% {outermost};", self.perf("report", "--stdio", "--no-children", "-g",
                                                       "folded,0,caller", *limit))
        self.assertIn("number", self.refusal("script", "--max-stack=many"))

    def test_skipped_binding(self):
        rec = python()
        rec.sample(bound=(1, SKIPPED), times=2)
        self.assertEqual(self.shown(rec)[1], ("[skipped]", "[skipped]"))

    def test_php(self):
        self.assertEqual(self.shown(php_recording()), [
            ('"Cart::total"', "{main};Cart::total"), ('"{main}"', "{main};Cart::total"),
            ("[fault]", ""), ("[fault]", ""), ('"Cart::total"', "{main};Cart::total")])
        self.assertIn("file=[fault]", self.udata()[4])

    def test_ruby(self):
        self.assertEqual(self.shown(ruby_recording()), [
            ('"<main>"', "<main>;+"), ('"<main>"', "<main>;[C method]"), ("[fault]", "")])

    def test_names_stay_text(self):
        rec = python(python_sample(python_frame('a\x1b\n;"\\', "$(touch x)\x1b")))
        self.assertEqual(self.shown(rec)[0][1], 'a\\x1b\\n;"\\')
        for keys in "dso,sym", "srcline,srcfile":
            self.assertNotIn("\x1b", self.perf("report", "--stdio", "--children", "-s", keys))
        self.assertEqual(os.listdir(self.dir), ["perf.data"])

    def keyed(self, order="<"):
        rec = Keyed(order)
        rec.function(1, "main")
        rec.function(2, "work")
        return rec

    def stacks(self, rec):
        rec.sample()
        return [stack for _, stack in self.shown(rec)]

    def test_keys(self):
        for order in "<>":
            rec = self.keyed(order)
            rec.stack(2, 1)
            rec.stack(2, 9, 1)
            rec.stack(2, 1, binding=2)
            self.assertEqual(self.stacks(rec), ["main;work", "[not recorded];work", ""])
            self.assertEqual(self.udata()[0], 'function="work" file="a.py" line=10')
            self.assertIn("function=[not recorded]", self.udata()[2])

    def test_key_that_is_sent_again(self):
        rec = Keyed()
        for status, name in (FAULT, "lost"), (0, "found"), (0, "other"), (FAULT, "lost"):
            rec.function(1, name, status)
            rec.stack(1)
            rec.records += [rec.record(ROUND, 0, b"")] * 2
        self.assertEqual(self.stacks(rec), ["[fault]", "found", "found", "found"])

    def test_second_reading(self):
        for order in "<>":
            rec = self.keyed(order)
            rec.stack(2, again=100)
            rec.stack(2, again=101)
            rec.read_again(100, 2, 1)
            self.assertEqual(self.stacks(rec), ["main;work", "[fault];work"])

    def test_records_of_bad_sizes(self):
        rec = self.keyed()
        rec.records += [rec.record(32, 0, body) for body in
                        (b"", bytes(8), rec.pack("QIHBB", 3, 1, 8, 0, rec.KEY))]
        rec.stack(2, 3)
        self.assertEqual(self.stacks(rec), ["[not recorded];work"])

    def test_keys_through_inject(self):
        for pack in (lambda rec: rec), compressed:
            rec = self.keyed()
            rec.stack(2, again=100)
            rec.read_again(100, 2, 1)
            for _ in self.injected(pack(rec)):
                self.assertEqual(self.perf("script", "-F", "ip,sym", "-i", "out").split()[3::2],
                                 ["work", "main"])
            for _ in self.injected(rec, "--strip-user-data"):
                self.assertNotIn(b"work", self.read("out"))
                for perf in {"perf", OLDER} if os.access(OLDER, os.X_OK) else {"perf"}:
                    shown = self.perf("script", "-G", "-F", "comm", "-i", "out", perf=perf)
                    self.assertEqual(shown.split(), ["server"])


if __name__ == "__main__":
    main()
