# SPDX-License-Identifier: GPL-2.0
"""Reading values that a sample has only the start of, or that the kernel has skipped."""

import json
import struct

from user_data_file import (IN_LAYOUT, NULL, OK, SHORT, SKIPPED, SLICE, STRING, UNSIGNED, PerfTest,
                            Value, main)
from user_data_recordings import GO, JAVA, POSTGRES, bound, cut_texts, decoded, item, numbered


def u32(number):
    return struct.pack("<I", number)


def recording(value, *samples, name="v"):
    """Each sample is a list of items."""
    rec = bound([name], {1: [value]}, version=5)
    for items in samples:
        rec.sample(bound=(1, OK), items=items)
    return rec


def labels(*samples):
    """Each sample is a list of keys and values, of which 64 bytes are copied."""
    def strings(*texts):
        return numbered(2, *(part for text in texts for part in (u32(len(text)), text[:64])))

    return recording(decoded(SLICE, GO, 0, 0, [1, 0, 0, 2, 3, 4, 5], [], name_field=0),
                     *([*sum((strings(*pair) for pair in pairs), []), (1, OK, b"")]
                       for pairs in samples),
                     name=Value("label0", STRING, source=IN_LAYOUT, name_field=0))


class Cut(PerfTest):
    def test_rows(self):
        for order in "<>":
            self.write(cut_texts(order))
            self.assertEqual(self.rows("v"),
                             {"abcd": 1, "abcd...[cut]": 2, "ab...[cut]": 1, "[fault]": 1})
        self.assertEqual(self.udata("--user-data-filter", "v=abcd"), ['v="abcd"'])

    def test_json(self):
        self.write(cut_texts())
        self.perf("data", "convert", "--to-json", "out.json")
        samples = json.loads(self.read("out.json"))["samples"]
        self.assertEqual([sample["user_data"]["v"] for sample in samples],
                         ["abcd", "abcd...[cut]", "ab...[cut]", "abcd...[cut]", None])

    def test_short_string(self):
        self.write(recording(item(SLICE, 2, size=3, form=(SHORT, 1), limit=2),
                             numbered(1, b"\4ab"), numbered(1, b"\6ab\0"),
                             numbered(1, b"\x21", b"lo\0"), numbered(1, b"\x08ab")))
        self.assertEqual(self.udata(),
                         ['v="ab"', 'v="ab...[cut]"', 'v="lo...[cut]"', "v=[fault]"])

    def test_labels_of_go(self):
        text = b"x" * 64
        self.write(labels([(b"rpc", text)], [(b"rpc", text + b"List")], [(text + b"y", b"1")]))
        self.assertEqual(self.rows("rpc"), {"x" * 64: 1, "x" * 64 + "...[cut]": 1, "[cut]": 1})
        self.assertEqual(self.udata()[2], "x" * 64 + '...[cut]="1"')

    def test_thread_of_java(self):
        def thread(name, coder, copied):
            data = name.encode("utf-16-le" if coder else "latin-1")
            return numbered(1, bytes(8), struct.pack("<Q", 1), bytes([coder]), data[:copied],
                            u32(len(data)))

        self.write(recording(decoded(STRING, JAVA, 0, 0, range(1, 6), []),
                             thread("main", 0, 4), thread("mainé", 0, 4), thread("a𠀀", 1, 4)))
        self.assertEqual(self.udata(), ['v="main"', 'v="main...[cut]"', 'v="a...[cut]"'])

    def test_statement_that_the_server_has_cut(self):
        def commit(text):
            return numbered(1, NULL, u32(9), u32(9), u32(2), text, u32(8))

        self.write(recording(decoded(STRING, POSTGRES, 0, 256, range(1, 7), [2, 2049]),
                             commit(b"commit"), commit(b"insert ")))
        self.assertEqual(self.udata(), ['v="commit"', 'v="insert ...[cut]"'])


class Skipped(PerfTest):
    def test_field_and_binding(self):
        rec = bound([Value("field", UNSIGNED, size=1), "v"], {1: [
            Value("", STRING, source=IN_LAYOUT), item(STRING, 1)]}, [1])
        rec.sample(SKIPPED, bound=(1, OK), items=[(1, OK, b"whole")])
        rec.sample(SKIPPED, bound=(1, SKIPPED))
        self.write(rec)
        self.assertEqual(self.udata(), ['field=[skipped] v="whole"', "field=[skipped] v=[skipped]"])
        self.assertEqual(self.udata("--user-data-filter", "v=[skipped]"), self.udata()[1:])
        self.assertIn("v: 1 ok, 1 [skipped]", self.perf("report", "--stdio", "-s", "comm"))


if __name__ == "__main__":
    main()
