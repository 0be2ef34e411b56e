# SPDX-License-Identifier: GPL-2.0
"""What the export scripts have in common: their options, and the weights of waits."""

import json
import os
from unittest import mock

from user_data_file import main
from user_data_recordings import MS
from user_data_scripts import Page, ScriptTest


class Export(ScriptTest):
    def test_unknown_name(self):
        for args in (["stackcollapse", "--root"], ["flamegraph", "--root"]):
            self.assertIn("user data named sq.", self.refusal(*self.script(*args, "sq")))

    def test_options_before_report(self):
        self.write(self.rec, "other.data")
        os.unlink(f"{self.dir}/perf.data")
        before = "script", "--user-data-filter", "id=42", "-i", "other.data", "report"
        self.assertEqual(self.perf(*before, "stackcollapse"), "server;main;parse 6\n")
        self.assertIn("Wrote 1 distinct", self.perf(*before, "pprof"))
        self.perf(*before, "gecko", "--save-only", "out")
        self.assertEqual(len(json.loads(self.read("out"))["threads"][0]["samples"]["data"]), 6)

    def test_names_in_any_locale(self):
        self.rec.events[0].values[1].name = "größe"
        self.write(self.rec)
        for locale in ("C", "C.UTF-8"):
            with mock.patch.dict(os.environ, LC_ALL=locale):
                self.assertIn("größe=select 1;",
                              self.perf(*self.script("stackcollapse", "--root", "größe")))
                tree = self.perf(*self.script("flamegraph", "--root", "größe", "-fjson", "-o-"))
                self.assertEqual(json.loads(tree)["c"][0]["n"], "größe=select 1")
                self.assertIn("größe".encode(), self.profile("--label", "größe")[6])

    def test_waits_weigh_their_time(self):
        self.write(self.waits())
        folded = self.run_perf(*self.script("stackcollapse", "--root", "tag,offcpu", "--no-comm"))
        self.assertEqual(folded.stdout.decode().splitlines(),
                         [f"tag=a;offcpu=blocked;[unknown] {900 * MS}",
                          f"tag=b;offcpu=preempted;[unknown] {300 * MS}"])
        self.assertIn(b"give -e cpu-clock", folded.stderr)
        self.assertEqual(self.perf(*self.script("stackcollapse", "-e", "cpu-clock")),
                         "server;[unknown] 2\n")
        for script in ("stackcollapse", "flamegraph", "pprof"):
            self.assertIn("There are: cpu-clock, offcpu-time",
                          self.refusal(*self.script(script, "-e", "offcpu")))

        self.perf(*self.script("flamegraph", "--root", "tag", "--template", ""))
        self.assertIn("tag=a: 900.000 ms off the CPU, 75.00%", Page(self.browse()).frames)

        self.export_pprof()
        self.assertRegex(self.pprof("-tags", "-sample_index=offcpu_time"),
                         r"900(\.0)?ms \(75.00%\): a\n")
        self.assertIn("Type: cpu", self.pprof("-top"))


if __name__ == "__main__":
    main()
