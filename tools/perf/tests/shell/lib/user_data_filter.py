# SPDX-License-Identifier: GPL-2.0
"""Choosing samples with --user-data-filter, in perf script and perf report."""

from user_data_file import PerfTest, main
from user_data_recordings import ESCAPED, contexts, hostile, requests


class Filter(PerfTest):
    def test_terms(self):
        self.write(requests())
        for terms, count in [(["id=42"], 6), ([" id == 0X2a "], 6), (["id=042"], 6), (["id=0"], 1),
                             (["id=42", "id=7"], 11), (["id!=42", "id!=0"], 5), (["id=1"], 0),
                             (["id=7", "sql=select 1"], 2), (["sql=update t, u"], 3),
                             (["sql~sel*"], 8), (["sql!~sel*"], 4), (["sql=select"], 0),
                             (["sql=[null]"], 1), (['sql="[null]"'], 0), (["sql!=[NULL]"], 11)]:
            args = [arg for term in terms for arg in ("--user-data-filter", term)]
            self.assertEqual(len(self.udata(*args)), count, terms)
            self.assertEqual(sum(self.rows("id", *args).values()), count, terms)
        for term, message in [("id", "expected NAME=VALUE"), ("=1", "expected a name"),
                              ("id=x", "is an integer"), ("id=" + "9" * 20, "is an integer"),
                              ("sql=\\q", "backslash"), ("no=1", "named: id, sql")]:
            for command in "report", "script":
                self.assertIn(message, self.refusal(command, "--user-data-filter", term))

    def test_hostile_bytes(self):
        self.write(hostile())
        self.assertEqual(self.rows("v", "--user-data-filter", f'v="{ESCAPED}"'), {ESCAPED: 1})

    def test_bytes_in_hex(self):
        for order in "<>":
            self.write(contexts(order))
            self.assertEqual(len(self.udata("--user-data-filter", "span_id=0x" + "AB" * 8)), 2)

    def test_pipe(self):
        for command in "report", "script":
            self.assertIn("Unknown --user-data-filter name", self.refusal(
                command, "-i-", "--user-data-filter", "x=1", stdin=requests().pipe()))


if __name__ == "__main__":
    main()
