# SPDX-License-Identifier: GPL-2.0
"""Labels as sort keys and in filters, with keys that perf could take for something else."""

from user_data_file import (IN_LAYOUT, NULL, OK, SLICE, STRING, Event, PerfTest, Recording, Value,
                            main)
from user_data_recordings import bound, item

SPLIT = {"read": 3, "write": 1}


def labelled(*keys, before=0):
    """Each key has the values of SPLIT, after some samples that have no labels."""
    rec = bound([Value(f"label{n}", STRING, source=IN_LAYOUT, name_field=0) for n in range(2)],
                {1: [item(SLICE, 2 * n + 2, name_field=2 * n + 1) for n in range(2)]})
    rec.sample(bound=(1, OK), times=before, items=[(node, NULL, b"") for node in range(1, 5)])
    for value, times in SPLIT.items():
        texts = [text.encode() for key in keys for text in (key, value)]
        rec.sample(bound=(1, OK), times=times,
                   items=[(node, OK, text) for node, text in enumerate(texts, 1)])
    return rec


class Keys(PerfTest):
    def report(self, keys, *args, **kwargs):
        """The rows for --sort, and what perf has said."""
        result = self.run_perf("report", "--stdio", "-s", keys, *args, **kwargs)
        self.assertEqual(result.returncode, 0, result.stderr)
        return [" ".join(line.split()) for line in result.stdout.decode().splitlines()
                if "%" in line and not line.startswith("#")], result.stderr.decode()

    def check(self, key, *spellings):
        self.write(labelled(key))
        for typed in spellings:
            with self.subTest(typed):
                self.assertEqual(self.rows(typed), SPLIT)
                rows, said = self.report(typed + ",comm")
                self.assertEqual(rows, ["75.00% read server", "25.00% write server"])
                self.assertNotIn("label", said)

    def test_blanks(self):
        self.check("trace endpoint", "trace endpoint", " trace endpoint ", '"trace endpoint"',
                   "'trace endpoint'", r"trace\ endpoint", r"trace\x20endpoint",
                   "udata:trace endpoint", 'udata:"trace endpoint"', '"udata:trace endpoint"')
        for key in "local root span id", "request type", "max latency", "two  blanks":
            self.check(key, key)

    def test_blanks_still_separate_keys(self):
        self.write(labelled("route", "span id"))
        for keys in "route comm span id", "{route,comm},span id", "route, comm, span id":
            self.assertEqual(self.report(keys)[0],
                             ["75.00% read server read", "25.00% write server write"])
        self.assertEqual(len(self.report("+span id")[0]), 2)

    def test_signs(self):
        self.check("a,b", '"a,b"', r"a\,b", r"udata:a\x2cb")
        self.assertIn(r"a\x2cb", self.perf("report", "--stdio", "-t", ",", "-s", '"a,b"'))
        self.check('"a"', r'\"a\"', "'\"a\"'")
        self.check("a\\b", "a\\b", r"a\\b")
        self.check("a\nb", r"a\nb")
        for key in "{a}", "+a", " a ", "reg:ax", "a+type":
            self.check(key, f'"{key}"')
        for key in "a=b", "it's", 'a"b', "größe der 表":
            self.check(key, key)

    def test_abbreviations_and_keys_of_other_modes(self):
        for key in "t", "src", "over", "local", "op", "cache", "abort", "mem":
            self.check(key, key)
        self.assertEqual(self.report("com")[0], ["100.00% server"])
        self.assertIn("Invalid --sort key", self.refusal("report", "--stdio", "-s", "abort"))

    def test_a_label_that_comes_late(self):
        self.write(labelled("trace endpoint", "src", before=30000))
        self.assertEqual(self.rows("trace endpoint,src"),
                         {"read|read": 3, "write|write": 1, "[null]|[null]": 30000})

    def test_own_keys_stay(self):
        for key in "comm", "type", "cpu", "comm dso", "comm,dso":
            self.check(key, f'udata:"{key}"')
            rows, said = self.report(key)
            self.assertRegex("\n".join(rows), r"^100.00% [^\n]*$")
            self.assertEqual(said.count(f"Samples have a label `{key}'"), 1)
            self.assertEqual(self.rows(said.split("write '")[1].split("'")[0]), SPLIT)
        self.write(labelled("comm"))
        self.assertEqual(self.rows("comm,udata:comm"), {"server|read": 3, "server|write": 1})

    def test_pipe(self):
        for key, typed in ("trace endpoint", "trace endpoint"), ("a,b", '"a,b"'):
            self.assertEqual(self.rows(typed, "-i", "-", stdin=labelled(key).pipe()), SPLIT)
        rows, said = self.report("com pid", "-i", "-", stdin=labelled("com").pipe())
        self.assertEqual(rows, ["100.00% server 100:server"])
        self.assertIn("write 'udata:com'", said)

    def test_without_labels(self):
        rec = Recording(Event())
        rec.sample()
        self.write(rec)
        self.assertIn("key: `endpoint'", self.refusal("report", "--stdio", "-s", "trace endpoint"))

    def test_diff(self):
        self.write(labelled("other"), "old")
        self.write(labelled("trace endpoint", "comm"), "new")
        self.assertEqual(self.perf("diff", "-q", "-s", "trace endpoint", "old", "new").split(),
                         ["+75.00%", "read", "+25.00%", "write", "100.00%", "[null]"])
        self.assertIn(b"udata:comm", self.run_perf("diff", "-s", "comm", "old", "new").stderr)

    def test_filters(self):
        for key, names in {"trace endpoint": ["trace endpoint", '"trace endpoint" ',
                                              "udata:'trace endpoint'", r"trace\x20endpoint"],
                           "type": ["type", "udata:type"], "comm": ["comm"], "a,b": ["a,b"],
                           "a=b": ['"a=b"', r"a\x3db"], "~a!": ['"~a!"']}.items():
            self.write(labelled(key))
            for name in names:
                for term, count in ("=read", 3), ("!=read", 1), ("~w*", 1):
                    self.assertEqual(len(self.udata("--user-data-filter", name + term)), count)

    def test_a_filter_that_ends_in_the_key(self):
        self.write(labelled("a=b"))
        self.assertIn(b'in quotes: "a=b"',
                      self.run_perf("script", "--user-data-filter", "a=b=read").stderr)


if __name__ == "__main__":
    main()
