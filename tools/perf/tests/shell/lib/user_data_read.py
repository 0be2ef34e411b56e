# SPDX-License-Identifier: GPL-2.0
"""What perf script shows of user data, from recordings whose every byte is known."""

import struct

from user_data_file import (BYTES, HEX, SIGNED, SLICE, UNSIGNED, Event, PerfTest, Recording, Value,
                            main)
from user_data_recordings import ESCAPED, contexts, hostile, ids, tenants, u64


class Values(PerfTest):
    def test_types_in_both_byte_orders(self):
        for order in "<>":
            rec = Recording(Event([16, 5, 3], [
                Value("a", UNSIGNED, size=8), Value("b", SIGNED, size=4, offset=8),
                Value("c", HEX, size=2, offset=12), Value("d", SIGNED, size=1, offset=14),
                Value("e", SIGNED, size=2, offset=12, bits=(4, 4)),
                Value("f", SLICE, 1), Value("g", BYTES, 2),
                Value("r", SIGNED, 3, size=4, register=True)], regs=0b1010), order=order)
            rec.sample(struct.pack(order + "QiHbx", 2**64 - 1, -5, 0xbeef, -128), b"a\0b",
                       b"\x01\x02\xff", regs=(9, 0x1fffffffe))
            self.write(rec)
            self.assertEqual(self.udata(), ["a=18446744073709551615 b=-5 c=0xbeef d=-128 e=-2 "
                                            r'f="a\x00b" g=0102ff r=-2'])
            self.assertIn("sample_user_data[1]: TLS-0x8 -> +0x10 BYTES[5]",
                          self.perf("evlist", "-v"))
            self.assertIn("user data 2: status OK, loads 0, addr 0x7f1234567890, copied 3\n"
                          "..... 01 02 ff\n", self.perf("report", "-D"))

    def test_hostile_bytes_stay_text(self):
        self.write(hostile())
        self.assertEqual(self.udata(), [f'v="{ESCAPED}"'])

    def test_opentelemetry(self):
        both = f"trace_id={bytes(range(16)).hex()} span_id={'ab' * 8}"
        none = "trace_id=[null] span_id=[null]"
        for order in "<>":
            self.write(contexts(order))
            self.assertEqual(self.udata(), [
                both + ' http.route="/new"', none, none,
                none + ' http.route="/anon" otel.span_id="x" cpu="y"',
                both + " http.route=[cut]", "trace_id=[fault] span_id=[fault]"])

    def test_labels(self):
        self.write(tenants())
        self.assertEqual(self.udata()[2:], ['tenant="acme"', r'a\x20b\x3d\x1b="c"', 'tenant=""',
                                            "", ""])

    def test_values_survive_perf_inject(self):
        rec = ids()
        # No sample hits the executable, so -B has no reason of its own to keep its mapping.
        rec.sample(u64(42), stack=(0x10,))
        for args in [], ["-b"], ["-B"]:
            for _ in self.injected(rec, *args):
                self.assertEqual(self.udata("-i", "out"), ["id=42"], args)

    def test_without_names(self):
        rec = Recording(Event([2]))
        rec.sample(b"\x12\x34")
        self.write(rec)
        self.assertEqual(self.udata(), ["field0=1234"])

    def test_value_outside_its_field(self):
        self.write(Recording(Event([4], [Value("id", UNSIGNED, size=8)])))
        self.assertIn("Invalid HEADER_USER_DATA", self.refusal("script"))


if __name__ == "__main__":
    main()
