# SPDX-License-Identifier: GPL-2.0
"""The sort key reg:, next to a column of user data."""

import platform

from user_data_file import STRING, Event, PerfTest, Recording, Value, main


class Registers(PerfTest):
    def test_values_next_to_registers(self):
        second = {"x86_64": "bx", "aarch64": "x1"}.get(platform.machine())
        if not second:
            self.skipTest("the names of this machine's registers are not known")
        rec = Recording(Event([8], [Value("sql", STRING)], regs=2))
        rec.sample(b"a", regs=(200,), times=3)
        rec.sample(b"a", regs=(7,), times=2)
        rec.sample(b"bb", regs=(7,))
        self.write(rec)
        keys = [f"reg:{second}:{sign}{bits}" for sign in "usx" for bits in (8, 16, 32)]
        self.assertEqual(self.rows(",".join(keys[:4] + ["sql"] + keys[4:])), {
            "200|200|200|-56|a|200|200|0xc8|0xc8|0xc8": 3,
            "7|7|7|7|a|7|7|0x7|0x7|0x7": 2, "7|7|7|7|bb|7|7|0x7|0x7|0x7": 1})


if __name__ == "__main__":
    main()
