# SPDX-License-Identifier: GPL-2.0
"""What is left of a recording that has no proper end: its values, and its refusals."""

import os
import random
import signal
import struct
import time

from user_data_file import main
from user_data_fleet import MARKS, PATIENCE, PYTHON, FleetTest, program

AUTO = [*MARKS, "--user-data", "auto:stack"]


class Unfinished(FleetTest):
    def names(self, path):
        return [values.get("tag_000001") or values["function"] for _, values in self.marks(path)]

    def test_killed(self):
        python = self.start(None, PYTHON + [2]).mark()
        variants = [[], ["--switch-output"], ["--threads"], ["--aio"]]
        if not self.run_perf("check", "feature", "-q", "zstd").returncode:
            variants.append(["-z"])

        for number, options in enumerate(variants):
            with self.subTest(options):
                recorder = self.record(*AUTO, *options, output=f"data{number}")
                service = self.start(recorder, [program("fleet-0"), 1, 0])
                if "--switch-output" in options:
                    python.mark()
                    self.assertEqual(self.names(recorder.switch()), ["serve_2"])
                python.mark()
                service.mark()

                # perf reads its rings by itself, however little is in them.
                deadline = time.monotonic() + PATIENCE
                time.sleep(1.2)
                while len(self.marks(recorder.output)) < 2:
                    self.assertLess(time.monotonic(), deadline)
                recorder.end(signal.SIGKILL)
                service.end()
                self.assertEqual(self.names(recorder.output), ["serve_2", "1"])

        self.assertIn(b"is not finished", self.run_perf("report", "-i", "data0").stderr)
        self.assertEqual(self.rows("function", "-i", "data0").get("serve_2"), 1)

    def test_full_disk(self):
        disk = self.mount("disk", "-o", "size=2m")
        service = self.start(None, [program("fleet-0"), 1, 0]).mark()
        for fails_in_header in False, True:
            recorder = self.record(*AUTO, output="disk/data")
            service.mark()
            recorder.drain()
            with open(f"{disk}/filler", "wb", buffering=0) as filler:
                filler.write(bytes(2 << 20))

            while not fails_in_header and recorder.perf.poll() is None:
                service.mark()
            recorder.end()
            self.assertRegex("".join(recorder.log), "failed to (write|finish).*No space left")
            self.assertEqual(set(self.names(recorder.output)), {"1"})
            for name in os.listdir(disk):
                os.unlink(f"{disk}/{name}")

    def test_cut_anywhere(self):
        recorder = self.record(*AUTO)
        service = self.start(recorder, [program("fleet-0"), 1, 0])
        recorder.drain()
        start = os.path.getsize(recorder.output)
        for _ in range(40):
            service.mark()
        recorder.end()

        whole = self.read("perf.data")
        at, size = struct.unpack_from("QQ", whole, 40)
        end, samples = at + size, []
        while at < end:
            kind, _, size = struct.unpack_from("IHH", whole, at)
            at += size
            samples += [at] * (kind == 9)

        cuts = random.Random(1).sample(range(start, end), 3)
        for cut in *cuts, samples[9] - 1, samples[9], end + 8, len(whole) - 1:
            self.assertEqual(self.names(self.write(whole[:cut], "cut")),
                             ["1"] * sum(each <= cut for each in samples))

    def test_refusal_comes_at_once_and_once_and_is_in_the_file(self):
        def refusals(path):
            return [line for line in self.perf("report", "--header-only", "-i", path).splitlines()
                    if line.startswith("# user data : refused = ")]

        future = program("preset-future")
        recorder = self.record(*AUTO, "--switch-output")
        for _ in range(3):
            self.start(None, [future, "wait"])
        told = recorder.log[recorder.wait_for(f"^--user-data: {future}: .*not a known version")]
        expected = [f"# user data : refused = {future}, reason = {told.split(': ', 2)[2].strip()}"]

        self.assertEqual(refusals(recorder.switch()), expected)
        self.assertEqual(refusals(recorder.switch()), expected)
        recorder.drain()
        recorder.end(signal.SIGKILL)
        self.assertEqual(refusals(recorder.output), expected)
        self.assertEqual([line for line in recorder.log if line.startswith("--user")], [told])


if __name__ == "__main__":
    main()
