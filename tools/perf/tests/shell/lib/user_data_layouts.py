# SPDX-License-Identifier: GPL-2.0
"""Reading recordings whose samples have bindings."""

from user_data_file import (FAULT, IN_LAYOUT, OK, OTEL, SLICE, STRING, UNSIGNED, PerfTest, Value,
                            main, otel)
from user_data_recordings import ABSENT, bound, item, two_programs

SHOWN = ['plain=1 id=-2 sql="select 1;"',
         'plain=2 id=[fault] sql=[null]',
         'plain=3 id="abc" sql=[other program]',
         'plain=4 id=[not bound] sql=[other program]',
         'plain=5 id=[other program] sql=[other program]',
         'plain=6 id=[denied] sql=[other program]',
         'plain=[no user] id=[no user] sql=[no user]',
         'plain=7 id=[not bound] sql=[not bound]']


class Layouts(PerfTest):
    def test_each_program_by_its_own(self):
        for order in "<>":
            self.write(two_programs(order))
            self.assertEqual(self.udata(), SHOWN)
        self.assertEqual(self.udata("-i", "-", stdin=two_programs().pipe()), SHOWN)

    def test_rows_and_filters(self):
        self.write(two_programs())
        self.assertEqual(self.rows("id")["[not bound]"], 2)
        for text, expected in ("id=abc", SHOWN[2:3]), ("id=-2", SHOWN[:1]), \
                              ("id=[not bound]", SHOWN[3::4]):
            self.assertEqual(self.udata("--user-data-filter", text), expected)

    def test_guards(self):
        rec = bound(["n"], {1: [item(UNSIGNED, 1, size=1, guards=[(5, 2, 0, 0), (3, 3, 1, 1)])]})
        for same, least in (b"\5", b"\3"), (b"\5", b"\4"), (b"\6", b"\3"), (b"\5", b"\2"):
            rec.sample(bound=(1, OK), items=[(1, OK, b"*"), (2, OK, same), (3, OK, least)])
        rec.sample(bound=(1, OK), items=[(1, OK, b"*"), (2, FAULT, b""), (3, OK, b"\3")])
        self.write(rec)
        self.assertEqual(self.udata(),
                         ["n=42", "n=42", "n=[not bound]", "n=[null]", "n=[not bound]"])

    def test_keys_and_labels_of_each_process(self):
        rec = bound([Value("otel", OTEL, source=IN_LAYOUT),
                     Value("label0", STRING, source=IN_LAYOUT, name_field=0)], {
            1: [item(OTEL, 1, keys=["route"]), ABSENT],
            2: [item(OTEL, 1, keys=["peer"]), ABSENT],
            3: [ABSENT, item(SLICE, 2, name_field=1)]})
        for number in 1, 2:
            rec.sample(bound=(number, OK), items=[(1, OK, otel(attrs=[(0, b"x")]))])
        rec.sample(bound=(3, OK), items=[(1, OK, b"route"), (2, OK, b"go")])
        rec.sample(bound=(0, OK))
        self.write(rec)
        self.assertEqual(self.rows("route,peer"), {
            "x|[null]": 1, "[null]|x": 1, "go|[null]": 1, "[other program]|[other program]": 1})

    def test_inject(self):
        self.write(two_programs())
        self.perf("inject", "-i", "perf.data", "-o", "copy")
        self.assertEqual(self.udata("-i", "copy"), SHOWN)

        self.perf("inject", "--strip-user-data", "-i", "perf.data", "-o", "plain")
        self.assertNotIn(b"select", self.read("plain"))
        self.assertEqual(len(self.perf("script", "-F", "tid", "-i", "plain").split()), len(SHOWN))


if __name__ == "__main__":
    main()
