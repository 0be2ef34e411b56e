# SPDX-License-Identifier: GPL-2.0
"""User data as the labels of a profile, checked with the real pprof."""

import os
import re
import struct

from user_data_file import main
from user_data_recordings import python, python_frame, python_sample
from user_data_scripts import MAIN, SHOWN, ScriptTest, message, varints


class Pprof(ScriptTest):
    def top(self, *args):
        """Each function's own and cumulative samples."""
        rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(\S+)$",
                          self.pprof("-top", "-sample_index=samples", *args), re.MULTILINE)
        return {name: (int(own), int(total)) for own, total, name in rows}

    def test_pprof_labels(self):
        self.export_pprof()
        tags = re.findall(r"\( *([\d.]+)%\): (.*)", self.pprof("-tags"))
        self.assertEqual({name: float(share) for share, name in tags}, {
            "server": 100, str(os.getpid()): 100, "42": 60, "7": 20, "0": 20,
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

    def test_pprof_suits_parca_and_pyroscope(self):
        frames = [python_frame("f"), python_frame("main", "b.py")]
        self.sample(1, b"", (MAIN,), event=1)
        for rec in (self.rec, self.waits(),
                    python(python_sample(frames[0], frames[0]), python_sample(*frames))):
            self.write(rec)
            profile = self.profile()
            strings = [text.decode() for text in profile[6]]
            self.assertEqual(strings[0], "")
            for table in (3, 4, 5):
                ids = [message(each)[1][0] for each in profile.get(table, [])]
                self.assertEqual(ids, list(range(1, len(ids) + 1)))
            for each in profile[1] + profile[11]:
                self.assertRegex(strings[message(each)[1][0]], r"^\w+$")
            for sample in map(message, profile[2]):
                self.assertEqual(len(list(varints(sample[2][0]))), len(profile[1]))
                keys = [message(label)[1][0] for label in sample[3]]
                self.assertEqual(len(set(keys) - {0}), len(keys))
            self.assertGreater(profile[10][0], 0)

    def test_pprof_is_dated(self):
        os.utime(self.write(self.rec), (0, 1700000000))
        self.assertEqual(self.profile()[9], [1700000000 * 10**9 - 9000])
        self.assertEqual(self.profile("--start-time", "5")[9], [5 * 10**9])

        # HEADER_CLOCK_DATA says what time of day it was at 1000. The first sample is at 6000.
        self.rec.foreign = {29: struct.pack("<IiQQ", 1, -1, 1800000000 * 10**9, 1000)}
        self.write(self.rec)
        self.assertEqual(self.profile()[9], [1800000000 * 10**9 + 5000])


if __name__ == "__main__":
    main()
