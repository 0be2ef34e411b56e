# SPDX-License-Identifier: GPL-2.0
"""Reading enums, floating-point numbers, and values that take several items."""

import json

from user_data_file import (CHOICE, COUNTED, FAULT, FLOAT, NULL, SHORT, SIGNED, SLICE, UNSIGNED,
                            PerfTest, main)
from user_data_recordings import bound, item, one_value, phases


def reals(code, *numbers, order="<"):
    pack = bound([], {}, order=order).pack
    return one_value(item(FLOAT, 1, size=len(pack(code, 0))),
                     *([pack(code, number)] for number in numbers), order=order)


class Forms(PerfTest):
    def shown(self, rec, *args):
        self.write(rec)
        return [line.removeprefix("v=") for line in self.udata(*args)]

    def chosen(self, rec, text):
        return self.shown(rec, "--user-data-filter", text)

    def test_enum(self):
        self.assertEqual(self.shown(phases()), ["Failed", "Exec", r'"odd name\x1b"', "4"])
        self.assertEqual(self.rows("v"), {"Failed": 1, "Exec": 1, r"odd name\x1b": 1, "4": 1})
        rest = item(UNSIGNED, 1, size=1, names=[(1, "None"), (None, "Some")])
        self.assertEqual(self.shown(one_value(rest, [b"\0"], [b"\1"], [b"\7"])),
                         ["Some", "None", "Some"])

    def test_enum_filter(self):
        for text in "v=Exec", " v = app::Phase::Exec ", "v=Run", "v=2", "v=0x2", "v~E*":
            self.assertEqual(self.chosen(phases(), text), ["Exec"])
        self.assertEqual(self.chosen(phases(), "v=-1"), ["Failed"])
        self.assertEqual(self.chosen(phases(), "v=4"), ["4"])
        self.assertNotIn("Exec", self.chosen(phases(), "v!=Run"))
        self.assertIn(r"a number, or Failed, Exec, Run, odd name\x1b.",
                      self.refusal("script", "--user-data-filter", "v=Idle"))
        self.assertIn("a number, or Exec.", self.refusal("script", "--user-data-filter", "v=exec"))

    def test_reals(self):
        for order in "<>":
            self.assertEqual(self.shown(reals("f", 0.1, 16777216, -2.5e-9, order=order)),
                             ["0.1", "16777216", "-2.5e-09"])
            self.assertEqual(self.shown(reals("d", 0.1 + 0.2, 100, float("-inf"), order=order)),
                             ["0.30000000000000004", "100", "-inf"])

        rec = reals("f", 10, -1, 0.1, -20, 9, float("nan"))
        self.assertEqual(self.chosen(rec, "v=1e-1"), ["0.1"])
        self.assertEqual(self.chosen(rec, "v=10"), ["10"])
        self.assertEqual(self.chosen(rec, "v=NaN"), ["nan"])
        self.assertIn("is a number", self.refusal("script", "--user-data-filter", "v=1,5"))
        self.assertEqual(self.perf("report", "--stdio", "-q", "-F", "v").split(),
                         ["-20", "-1", "0.1", "9", "10", "nan"])

    def test_json(self):
        for rec, expected in ((reals("d", 0.5, 1e300, float("inf")), [0.5, 1e300, "inf"]),
                              (phases(), ["Failed", "Exec", "odd name\x1b", 4])):
            self.write(rec)
            self.perf("data", "convert", "--force", "--to-json", "out.json")
            samples = json.loads(self.read("out.json"))["samples"]
            self.assertEqual([sample["user_data"]["v"] for sample in samples], expected)

    def test_python(self):
        self.need_python_scripting()
        script = self.write(b"def process_event(d): print(ascii(d['user_data']['v']))", "dump.py")
        for rec, expected in (reals("f", 0.1), "0.1"), (phases(), "'Failed'"):
            self.write(rec)
            self.assertEqual(self.perf("script", "-s", script).split()[0], expected)

    def test_counted(self):
        rec = one_value(item(SLICE, 2, form=(COUNTED, 1)),
                        [b"\2", b"ab"], [b"\0", NULL], [b"\2", NULL], [FAULT, FAULT])
        self.assertEqual(self.shown(rec), ['"ab"', '""', "[null]", "[fault]"])

    def test_short(self):
        rec = one_value(item(SLICE, 2, size=3, form=(SHORT, 1)),
                        [b"\4ab"], [b""], [b"\x0aabc"], [b"\x21", b"long"], [b"\x21"], [b"\6a"])
        self.assertEqual(self.shown(rec), ['"ab"', '""', '"abc"', '"long"', "[fault]", "[fault]"])

    def test_choice(self):
        rec = one_value(item(SIGNED, 1, size=4, form=(CHOICE, 0), choices=(7, -300)),
                        [b"\0"], [b"\1"], [FAULT])
        self.assertEqual(self.shown(rec), ["7", "-300", "[fault]"])

    def test_range(self):
        rec = one_value(item(UNSIGNED, 1, size=1, guards=[(2, 2, 0, 1, 1, 3, 1)]),
                        *([b"*", bytes([end]), b"\5"] for end in range(4, 10)), [b"*", FAULT])
        self.assertEqual(self.shown(rec), ["[null]"] * 3 + ["42"] * 2 + ["[null]", "[fault]"])


if __name__ == "__main__":
    main()
