# SPDX-License-Identifier: GPL-2.0
"""Waits as earlier versions recorded them, with every way for a record to be missing."""

import json
import os
import random

from user_data_file import BASE, PID, PerfTest, main
from user_data_recordings import EXIT, FORK, MS, OUT, SWITCH, UNTHROTTLE, Waits


class Weigh(PerfTest):
    def setUp(self):
        super().setUp()
        self.rec = Waits()

    def waits(self, *args, **kwargs):
        """The tag and the length of each wait."""
        if not args:
            self.write(self.rec)
        lines = self.perf("script", "-F", "event,period,udata", *args, **kwargs).splitlines()
        return [(words[2][5:-1], int(words[0]) / MS)
                for words in map(str.split, lines) if "offcpu-time:" in words]

    def test_every_reader(self):
        for order in "<>":
            rec = Waits(order=order)
            rec.run("a")
            rec.wait("a", 300)
            for _ in range(10):
                rec.wait("b", 10, preempted=True)
            expected = [("a", 300)] + [("b", 10)] * 10
            self.assertEqual(self.waits("-i", self.write(rec)), expected)

        self.assertEqual(self.perf("script", "-F", "time,ip,udata", "-G").splitlines()[1].split(),
                         ["1.302000:", f"{BASE:x}", 'tag="a"', 'offcpu="blocked"'])
        self.assertEqual(self.rows("tag,offcpu,period", "--user-data-filter", "offcpu~*"),
                         {f"a|blocked|{300 * MS}": 1, f"b|preempted|{100 * MS}": 10})

        self.perf("data", "convert", "--to-json", "out")
        self.assertEqual([(each["event"], each["period"], each["user_data"])
                          for each in json.loads(self.read("out"))["samples"][:2]],
                         [("cpu-clock", MS, {"tag": "a"}),
                          ("offcpu-time", 300 * MS, {"tag": "a", "offcpu": "blocked"})])

    def test_wall_clock(self):
        self.rec.run("a")
        self.rec.wait("a", 300)
        self.rec.run("a")
        self.rec.wait("b", 10, preempted=True)
        self.write(self.rec)
        self.assertEqual(
            self.perf("script", "--wall-clock", "-F", "event,period,udata").split(),
            f'''{MS} wall-clock: tag="a" offcpu="running"
                {300 * MS} wall-clock: tag="a" offcpu="blocked"
                {MS} wall-clock: tag="a" offcpu="running"
                {10 * MS} wall-clock: tag="b" offcpu="preempted"'''.split())

    def test_a_pipe_and_copies(self):
        self.rec.wait("a", 300)
        self.rec.leave("b")
        self.rec.after(50).mark()
        expected = [("a", 300), ("b", 50)]
        self.assertEqual(self.waits("-i", "-", stdin=self.rec.pipe()), expected)

        self.write(self.rec)
        for options in ([], ["-b"]):
            self.perf("inject", *options, "-i", "perf.data", "-o", "copy")
            self.assertEqual(self.waits("-i", "copy"), expected)

        self.perf("inject", "--strip-user-data", "-i", "perf.data", "-o", "plain")
        for perf in {"perf", os.environ.get("PERF_STOCK", "perf")}:
            self.assertEqual(self.perf("script", "-F", "period", "-i", "plain", perf=perf).split(),
                             [str(300 * MS), str(50 * MS)])

    def test_unfinished(self):
        self.rec.leave("a")
        self.rec.after(99).run("b", tid=101)
        self.assertEqual(self.waits(), [("a", 100)])
        self.rec.after(400).mark()
        self.rec.after(500).enter()
        self.assertEqual(self.waits(), [("a", 500)])

    def test_those_that_are_none(self):
        self.rec.leave("idle", tid=0)
        self.rec.leave("kernel", tid=50, user=False)
        self.rec.task(EXIT, 101)
        self.rec.leave("zombie", tid=101)
        self.rec.leave("traced")
        self.rec.after(5).mark(tid=PID)
        self.rec.after(5).enter()
        self.rec.task(EXIT, 102)
        self.rec.task(FORK, 102)
        self.rec.wait("reborn", 7, tid=102)
        self.rec.after(1000).mark()
        self.assertEqual(self.waits(), [("reborn", 7)])

    def test_a_return_that_is_missing(self):
        self.rec.leave("first")
        self.rec.after(100).wait("second", 5)
        self.rec.leave("third")
        self.rec.after(100).sideband(SWITCH, OUT, PID, b"")
        self.rec.after(100).enter()
        self.rec.leave("last", tid=101)
        self.rec.after(100).task(EXIT, 101)
        self.rec.after(100).mark()
        self.assertEqual(self.waits(), [("second", 5)])

    def test_a_loss_on_another_cpu(self):
        self.rec.leave("cut")
        self.rec.after(9).run("", tid=101, cpu=2)
        self.rec.after(100).enter()
        self.rec.wait("blind", 20)
        self.rec.after(1).lost(cpu=2)
        self.rec.wait("after", 30)
        self.assertEqual(self.waits(), [("cut", 10), ("after", 30)])
        self.assertIn(b"2 waits are cut short or left out", self.run_perf("script").stderr)

    def test_a_loss_that_is_reported_late(self):
        self.rec.run("", tid=101, cpu=2)
        self.rec.wait("blind", 20)
        self.rec.after(1).mark(UNTHROTTLE, cpu=2)
        self.rec.leave("after")
        self.rec.after(10).lost(cpu=2)
        self.rec.after(10).enter()
        self.assertEqual(self.waits(), [("after", 20)])

    def test_random_losses_invent_nothing(self):
        for seed in range(20):
            rng, self.rec, truth, waiting = random.Random(seed), Waits(), {}, {}
            rec, full = self.rec, set()
            for step in range(400):
                tid, cpu, before = rng.randrange(200, 204), rng.randrange(3), len(rec.records)
                if tid in waiting:
                    rec.after(rng.randrange(1, 9)).enter(tid, cpu)
                    tag, start = waiting.pop(tid)
                    truth[tag] = (rec.time - start) / MS
                else:
                    rec.leave(str(step), tid, cpu)
                    waiting[tid] = str(step), rec.time
                if cpu in full:
                    del rec.records[before:]
                if rng.random() < 0.02:
                    full.add(cpu)
                if step % 20 == 19:
                    for cpu in full:
                        rec.mark(UNTHROTTLE, cpu=cpu)
                    full.clear()
                    rec.round()
            rec.after(1).mark()
            truth.update({tag: (rec.time - start) / MS for tag, start in waiting.values()})

            found = self.waits()
            self.assertEqual([each for each in found if each[1] > truth[each[0]]], [], seed)
            self.assertGreater(sum(ms == truth[tag] for tag, ms in found), len(truth) / 3, seed)


if __name__ == "__main__":
    main()
