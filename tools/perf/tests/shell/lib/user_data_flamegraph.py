# SPDX-License-Identifier: GPL-2.0
"""User data in flame graphs, checked with a real browser."""

import json
import struct

from user_data_file import main
from user_data_scripts import MAIN, PARSE, SHOWN, Page, ScriptTest


class FlameGraph(ScriptTest):
    def test_flame_graph_json(self):
        tree = json.loads(self.perf(*self.script("flamegraph", "--root", "id", "--root", "sql",
                                                 "-f", "json", "-o", "-")))
        self.assertEqual([(node["n"], node["c"][0]["n"]) for node in tree["c"]],
                         [("id=42", "sql=select 1"), ("id=7", "sql=" + SHOWN),
                          ("id=0", "sql=[null]")])

    def test_flame_graph_in_a_browser(self):
        self.perf(*self.script("flamegraph", "--root", "sql", "--template", "/nonexistent"))
        source = self.read("flamegraph.html").decode()
        self.assertEqual(source.count("</script"), 1)
        self.assertNotRegex(source, "https?:")

        dom = self.browse()
        page = Page(dom)
        self.assertIn("<title>Flame graph</title>", dom)
        self.assertNotIn("img", page.tags)
        for frame in ("all: 10 samples, 100.00%", "sql=select 1: 6 samples, 60.00%",
                      f"sql={SHOWN}: 2 samples, 20.00%", "parse: 6 samples, 60.00%"):
            self.assertIn(frame, page.frames)

    def test_flame_graph_has_the_header_of_its_input(self):
        self.rec.foreign = {3: struct.pack("<I8s", 8, b"faraway")}
        self.write(self.rec, "other.data")
        self.perf("script", "report", "flamegraph", "-i", "other.data")
        self.assertIn(b"hostname : faraway", self.read("flamegraph.html"))
        self.assertIn("id=42", self.perf("script", "report", "flamegraph", "-i", "other.data",
                                         "--", "--root", "id", "-o", "-"))
        self.assertIn("give -i before",
                      self.refusal(*self.script("flamegraph", "-i", "other.data")))

    def test_flame_graph_opens_at_its_roots(self):
        self.sample(1, b"", (PARSE, MAIN) * 300)
        self.write(self.rec)
        self.perf("script", "--max-stack", "1000", *self.script("flamegraph", "--template", "")[1:])
        self.write(self.read("flamegraph.html") + b"""<script>
            const at = document.querySelector("#chart button").getBoundingClientRect();
            document.title = document.elementFromPoint(at.x + 5, at.y + 5).title;
            </script>""", "flamegraph.html")
        self.assertIn("<title>all: 11 samples", self.browse())

    def test_flame_graph_folds_what_is_narrow(self):
        for number in range(100, 130):
            self.sample(number, b"select 2", (MAIN,))
        self.write(self.rec)

        def roots(*args):
            result = self.run_perf(*self.script("flamegraph", "--root", "id,sql", "--no-comm",
                                                "-f", "json", "-o", "-", *args))
            return json.loads(result.stdout)["c"], result.stderr.decode()

        nodes, said = roots("--max-values", "20")
        self.assertEqual([node["n"] for node in nodes],
                         ["id=42", "id=7", "id=0", "id=[too narrow]"])
        self.assertEqual(nodes[3]["c"], [{"n": "sql=select 2", "l": "user-data", "v": 0,
                                          "c": [{"n": "main", "l": "", "v": 30, "c": []}]}])
        self.assertIn("30 values of id", said)
        for args in ([], ["--max-values", "0"], ["--max-values", "33"]):
            nodes, said = roots(*args)
            self.assertEqual((len(nodes), said), (33, ""))


if __name__ == "__main__":
    main()
