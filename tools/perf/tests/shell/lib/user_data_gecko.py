# SPDX-License-Identifier: GPL-2.0
"""User data and waits in the format of the Firefox Profiler."""

import json

from user_data_file import main
from user_data_scripts import SHOWN, ScriptTest


class Gecko(ScriptTest):
    def gecko(self, *args):
        """The first thread, and a function from the number of a stack to its frames."""
        self.perf(*self.script("gecko", "--save-only", "out", *args))
        thread = json.loads(self.read("out"))["threads"][0]

        def frames(stack):
            prefix, frame = thread["stackTable"]["data"][stack]
            name = thread["stringTable"][thread["frameTable"]["data"][frame][0]]
            return ([] if prefix is None else frames(prefix)) + [name.split(" (in ")[0]]
        return thread, frames

    def test_gecko(self):
        thread, frames = self.gecko()
        self.assertEqual([frames(sample[0]) for sample in thread["samples"]["data"][5:9:3]],
                         [["id=42", "sql=select 1", "main", "parse"],
                          ["id=0", "sql=[null]", "main"]])
        thread, frames = self.gecko("--root", "sql")
        self.assertEqual(frames(thread["samples"]["data"][6][0]), ["sql=" + SHOWN, "main", "parse"])

    def test_waits_in_gecko(self):
        self.write(self.waits())
        thread, frames = self.gecko("--root", "tag")
        self.assertEqual(len(thread["samples"]["data"]), 2)
        self.assertEqual([(thread["stringTable"][name], round(end - start), data["name"],
                           frames(data["stack"]["samples"]["data"][0][0]))
                          for name, start, end, _, _, data in thread["markers"]["data"][:2]],
                         [("blocked", 900, "tag=a", ["tag=a", "[unknown]"]),
                          ("preempted", 100, "tag=b", ["tag=b", "[unknown]"])])


if __name__ == "__main__":
    main()
