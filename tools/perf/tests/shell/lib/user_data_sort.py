# SPDX-License-Identifier: GPL-2.0
"""User data as the sort keys of perf report."""

from user_data_file import (DENIED, FAULT, NO_USER, NULL, STRING, UNSIGNED, Event, PerfTest,
                            Recording, Value, main)
from user_data_recordings import ESCAPED, contexts, hostile, ids, requests, tenants, u64


class Report(PerfTest):
    def test_one_stack_two_labels(self):
        rec = Recording(Event([8], [Value("id", UNSIGNED, size=8)], callchain=True))
        for num in 1, 1, 2, 1:
            rec.sample(u64(num), stack=(0x400010, 0x400020, 0x400020))
        self.write(rec)
        self.assertEqual(self.rows("id"), {"1": 3, "2": 1})
        text = self.perf("report", "--stdio", "--children", "-g", "none", "-s", "id,dso")
        self.assertRegex(text, r"75.00% +75.00% +1 +server")
        self.assertRegex(self.perf("script", "-F", "comm,ip,udata"), r"^server +id=1\n\t")

    def test_keys(self):
        self.write(requests())
        self.assertEqual(self.rows("id,sql"), {"42|select 1": 6, "7|select 1": 2,
                                               "7|update t, u": 3, "0|[null]": 1})
        self.assertRegex(self.perf("report", "--stdio", "--hierarchy", "-s", "sql,id"),
                         r"66.67% +select 1 *\n +50.00% +42 *\n +16.67% +7 *\n +25.00% +update")
        self.assertIn("The user data is named: id, sql", self.refusal("report", "-s", "idd"))

    def test_any_number_of_keys(self):
        names = [f"v{i}" for i in range(40)]
        rec = Recording(Event([40], [Value(name, UNSIGNED, size=1, offset=i)
                                     for i, name in enumerate(names)]))
        same, last_differs = bytes(range(40)), bytes(range(39)) + b"\xff"
        rec.sample(same, times=2)
        rec.sample(last_differs)
        self.write(rec)
        self.assertEqual(self.rows(",".join(names)), {"|".join(map(str, same)): 2,
                                                      "|".join(map(str, last_differs)): 1})

    def test_each_column_has_its_own_width(self):
        self.write(requests())
        text = self.perf("report", "--stdio", "-s", "id,sql,udata:id,comm")
        self.assertIn("# Overhead  id  sql          Command\n", text)
        self.assertIn("    50.00%  42  select 1     server", text)

    def test_names_that_resemble_keys(self):
        for name in "s", "o", "req_type", "ipc_kind", "latency_class", "overhead_id":
            rec = ids(name)
            rec.sample(u64(5))
            self.write(rec)
            self.assertRegex(self.perf("report", "--stdio", "-q", "-s", name), r"^ +100.00% +5\s*$")

    def test_pipe(self):
        pipe = requests().pipe()
        self.assertEqual(self.rows("id", "-i", "-", stdin=pipe), {"42": 6, "7": 5, "0": 1})
        self.assertIn("Unknown --sort key", self.refusal("report", "-i-", "-s", "idd", stdin=pipe))

    def test_two_events(self):
        rec = Recording(Event(config=2), Event([8], [Value("id", UNSIGNED, size=8)]))
        rec.sample(times=2)
        rec.sample(u64(9), event=1, times=3)
        self.write(rec)
        self.assertEqual(self.rows("id"), {"[not recorded]": 2, "9": 3})
        self.assertEqual(self.udata(), [""] * 2 + ["id=9"] * 3)

    def test_missing_values_are_rows(self):
        rec = Recording(Event([8], [Value("s1", STRING)]))
        for times, data in enumerate([NULL, (FAULT, b"part"), DENIED, NO_USER, b"", b"[null]"], 1):
            rec.sample(data, times=times)
        self.write(rec)
        self.assertEqual(self.rows("s1"), {"[null]": 1, "[fault]": 2, "[denied]": 3,
                                           "[no user]": 4, '""': 5, '"[null]"': 6})
        self.assertIn("# User data: s1: 11 ok, 4 [no user], 3 [denied], 1 [null], 2 [fault]\n",
                      self.perf("report", "--stdio"))

    def test_hostile_bytes_stay_text(self):
        self.write(hostile())
        self.assertEqual(self.rows("v"), {ESCAPED: 1})
        self.assertIn(r"a\x3b\"b", self.perf("report", "--stdio", "-s", "v", "-t", ";"))
        # The cut falls inside the two bytes of the accented letter.
        width = len(ESCAPED[:ESCAPED.index("é")]) + 4
        self.assertIn(" caf...", self.perf("report", "--stdio", "-s", "v", "-w", f"8,{width}"))

    def test_opentelemetry(self):
        for order in "<>":
            self.write(contexts(order))
            self.assertEqual(self.rows("http.route"),
                             {"/new": 1, "/anon": 1, "[cut]": 1, "[null]": 2, "[fault]": 1})
            self.assertEqual(self.rows("udata:cpu"),
                             {"y": 1, "[null]": 3, "[cut]": 1, "[fault]": 1})

    def test_labels(self):
        self.write(tenants())
        self.assertEqual(self.rows("tenant"), {"acme": 3, '""': 1, "[null]": 3})
        self.assertIn(b"no sample's user data is named `tennant'",
                      self.run_perf("report", "--stdio", "-s", "tennant").stderr)


if __name__ == "__main__":
    main()
