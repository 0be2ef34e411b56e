# SPDX-License-Identifier: GPL-2.0
"""User data as the root frames of folded stacks."""

from user_data_file import main
from user_data_scripts import SHOWN, ScriptTest


class Folded(ScriptTest):
    def test_folded(self):
        folded = self.perf(*self.script("stackcollapse", "--root", "sql, id")).splitlines()
        self.assertEqual(folded, [
            "sql=[null];id=0;server;main 2",
            "sql=" + SHOWN.replace(";", r"\x3b") + ";id=7;server;main;parse 2",
            "sql=select 1;id=42;server;main;parse 6"])
        self.assertEqual(self.perf(*self.script("stackcollapse")).splitlines(),
                         ["server;main 2", "server;main;parse 8"])


if __name__ == "__main__":
    main()
