# SPDX-License-Identifier: GPL-2.0
"""Values in the samples of the Python module 'perf', which has to be in PYTHONPATH."""

from user_data_file import NULL, Event, PerfTest, Recording, main
from user_data_recordings import MS, Waits, counted

try:
    from perf import data, session
except ImportError:
    session = None


class Module(PerfTest):
    def samples(self, rec, take=lambda each: each):
        if not session:
            self.skipTest("there is no module 'perf' that can read a recording")
        samples = []
        session(data(self.write(rec)),
                sample=lambda each: samples.append(take(each))).process_events()
        return samples

    def test_values(self):
        # These samples are larger than any other kind of record.
        samples = self.samples(counted({"a\n": 1, NULL: 1}, size=8000))
        self.assertEqual([(each.user_data, each.user_data_text) for each in samples],
                         [({"s": "a\n", "id": 0}, {"s": "a\\n", "id": "0"}),
                          ({"s": None, "id": 1}, {"s": "[null]", "id": "1"})])

    def test_none(self):
        rec = Recording(Event())
        rec.sample()
        self.assertEqual([each.user_data for each in self.samples(rec)], [{}])

    def test_names_of_any_bytes(self):
        rec = Recording(Event())
        rec.records = [each.replace(b"server", b"se\xffve\xd0") for each in rec.records]
        rec.sample()
        self.assertEqual(self.samples(rec, lambda each: each.dso), [r"/nonexistent/se\xffve\xd0"])

    def test_waits(self):
        rec = Waits()
        rec.wait("a", 300)
        self.assertEqual([(each.sample_period, each.user_data) for each in self.samples(rec)],
                         [(300 * MS, {"tag": "a", "offcpu": "blocked"})])


if __name__ == "__main__":
    main()
