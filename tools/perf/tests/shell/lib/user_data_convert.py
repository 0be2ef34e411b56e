# SPDX-License-Identifier: GPL-2.0
"""User data in the JSON of perf data convert, and in the samples that Python scripts get."""

import json

from user_data_file import (BYTES, FAULT, SIGNED, STRING, UNSIGNED, Event, PerfTest, Recording,
                            Value, main)
from user_data_recordings import ESCAPED, HOSTILE, python, python_frame, python_sample, u64


class Convert(PerfTest):
    def setUp(self):
        super().setUp()
        rec = Recording(Event([8, 64, 2, 8], [
            Value("num", SIGNED, size=8), Value("text", STRING, 1), Value("raw", BYTES, 2),
            Value("lost", UNSIGNED, 3, size=8)]))
        rec.sample(u64(2**64 - 3), HOSTILE, b"\0\xff", FAULT)
        self.write(rec)
        self.text = HOSTILE.decode(errors="backslashreplace")

    def test_json(self):
        self.perf("data", "convert", "--to-json", "out.json")
        self.assertNotIn(b"\x1b", self.read("out.json"))
        sample, = json.loads(self.read("out.json").decode())["samples"]
        self.assertEqual(sample["user_data"],
                         {"num": -3, "text": self.text, "raw": "00ff", "lost": None})
        self.assertEqual(sample["user_data_missing"], {"lost": "[fault]"})

    def test_python(self):
        self.need_python_scripting()
        script = self.write(b"def process_event(d):\n"
                            b"    print(ascii([d['user_data'], d['user_data_text']]))\n", "dump.py")
        self.assertEqual(self.perf("script", "-s", script).strip(), ascii([
            {"num": -3, "text": self.text, "raw": b"\0\xff", "lost": None},
            {"num": "-3", "text": ESCAPED, "raw": "00ff", "lost": "[fault]"}]))

    def test_json_has_the_interpreters_stack(self):
        self.write(python(python_sample(python_frame("f"), python_frame("main", "b.py"))))
        self.perf("data", "convert", "--to-json", "out")
        self.assertEqual(json.loads(self.read("out"))["samples"][0]["user_stack"],
                         [{"function": "f", "file": "a.py", "line": 9},
                          {"function": "main", "file": "b.py"}])


if __name__ == "__main__":
    main()
