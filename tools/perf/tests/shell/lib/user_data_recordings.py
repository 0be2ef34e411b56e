# SPDX-License-Identifier: GPL-2.0
"""Recordings of known contents that several tests read."""

import struct

from user_data_file import (BASE, DECODED, DENIED, FAULT, HEADER_NRCPUS, IN_LAYOUT, ITEM, KEYED,
                            NO_USER, NULL, OK, OTEL, PID, SIGNED, SLICE, STACK, STRING, UNBOUND,
                            UNSIGNED, VERSION, Event, Recording, Value, otel, padded)

HOSTILE = b'a;"b"\\\n\x1b[2J\xff\xc2\x9b\xe2\x80\xae caf\xc3\xa9 \xe2\x82'
ESCAPED = r'a;\"b\"\\\n\x1b[2J\xff\xc2\x9b\xe2\x80\xae café \xe2\x82'
ABSENT = Value("", STRING, source=IN_LAYOUT)
NAMES = [(-1, "Failed"), (2, "Exec"), (2, "Run"), (3, "odd name\x1b")]

PYTHON, PHP, RUBY, GO, JAVA, NODE, POSTGRES, KEYED_PYTHON = range(1, 9)
FUNCTION, FILE, LINE, FRAMES = range(4)
CODE_TYPE, CODE, BYTECODE = 0x1000, 0x2000, 192
QUERY, QUERY_ID = 1, 2
RUNNING, COPIED, ACTIVITY_SIZE = 2, 2048, 1024

MS = 10**6
LOST, EXIT, THROTTLE, UNTHROTTLE, FORK, SAMPLE, SWITCH, ROUND = 2, 4, 5, 6, 7, 9, 14, 68
KERNEL, OUT, PREEMPTED = 1, 1 << 13, 1 << 14
HEADER_TRACING_DATA, HEADER_ARCH, HEADER_EVENT_DESC, HEADER_COMPRESSED = 1, 6, 12, 27


def u64(num):
    return struct.pack("<Q", num)


def ids(name="id", **kwargs):
    return Recording(Event([8], [Value(name, UNSIGNED, size=8, program=True)]), **kwargs)


def requests():
    rec = Recording(Event([8, 64], [Value("id", UNSIGNED, size=8), Value("sql", STRING, 1)]))
    rec.sample(u64(42), b"select 1", times=6)
    rec.sample(u64(7), b"select 1", times=2)
    rec.sample(u64(7), b"update t, u", times=3)
    rec.sample(u64(0), NULL)
    return rec


def counted(counts, size=32):
    """counts says how many samples have each text, or each status, as their value "s"."""
    rec = Recording(Event([size, 8], [Value("s", STRING), Value("id", UNSIGNED, 1, size=8)]))
    for number, (text, times) in enumerate(counts.items()):
        rec.sample(text.encode() if isinstance(text, str) else text, struct.pack("<Q", number % 2),
                   times=times)
    return rec


def labelled(*keys):
    """A sample for each key, whose label has the value "v"."""
    rec = Recording(Event([16, 16, 8], [Value("label0", SLICE, 1, name_field=0, count=(1, 2))]))
    for key in keys:
        rec.sample(key, b"v", struct.pack("<Q", 1))
    return rec


def hostile():
    rec = Recording(Event([len(HOSTILE)], [Value("v", STRING)]))
    rec.sample(HOSTILE)
    return rec


def tenants():
    """Labels as the first version has them: a key, a value and the length of their list."""
    rec = labelled()
    rec.sample(b"tenant", b"acme", u64(1), times=3)
    rec.sample(b"a b=\x1b", b"c", u64(2))
    rec.sample(b"tenant", NULL, u64(1))
    rec.sample(b"tenant", b"stale", u64(0))
    rec.sample(NULL, NULL, NULL)
    return rec


def contexts(order):
    """Records of OpenTelemetry: whole, being changed, without a trace, and cut short."""
    rec = Recording(Event([64], [Value("otel", OTEL, keys=["http.route", "span_id", "cpu"])]),
                    order=order)
    trace, span = bytes(range(16)), b"\xab" * 8
    rec.sample(otel(trace, span, 1, [(0, b"/old"), (9, b"?"), (0, b"/new")], order))
    rec.sample(otel(trace, span, 0, [(0, b"/torn")], order))
    rec.sample(otel(trace, span, 2, [], order))
    rec.sample(otel(attrs=[(0, b"/anon"), (1, b"x"), (2, b"y")], order=order))
    rec.sample((FAULT, otel(trace, span, 1, [(0, b"/a"), (2, b"cut off")], order)[:-1]))
    rec.sample((FAULT, trace))
    return rec


def cut_texts(order="<"):
    rec = Recording(Event([5], [Value("v", STRING, limit=4)]), order=order, version=5)
    for field in b"abcd", b"abcd\0", b"ab\xe2\x82\0", (FAULT, b"abcd"), (FAULT, b"abc"):
        rec.sample(field)
    return rec


def item(kind, node, **more):
    return Value("", kind, node, source=ITEM, **more)


def bound(names, layouts, sizes=(), order="<", version=2):
    values = [name if isinstance(name, Value) else Value(name, STRING, source=IN_LAYOUT)
              for name in names]
    return Recording(Event(list(sizes), values, layouts=layouts), order=order, version=version)


def two_programs(order="<"):
    rec = bound([Value("plain", UNSIGNED, size=1), "id", "sql"], {
        1: [ABSENT, item(SIGNED, 2, size=2), item(STRING, 3)],
        7: [ABSENT, item(STRING, 1), ABSENT],
        8: [ABSENT, Value("", STRING, source=UNBOUND), ABSENT]}, [1], order)
    rec.sample(b"\1", bound=(1, OK), items=[(2, OK, rec.pack("h", -2)), (3, OK, b"select 1;")])
    rec.sample(b"\2", bound=(1, OK), items=[(2, FAULT, b"x"), (3, NULL, b"")])
    rec.sample(b"\3", bound=(7, OK), items=[(1, OK, b"abc")])
    rec.sample(b"\4", bound=(8, OK))
    rec.sample(b"\5", bound=(0, OK))
    rec.sample(b"\6", bound=(7, DENIED))
    rec.sample(NO_USER, bound=(0, NO_USER))
    rec.sample(b"\7", bound=(99, OK), items=[(1, OK, b"unknown")])
    return rec


def numbered(first, *items):
    """Each item is its bytes or a status."""
    return [(node, OK, data) if isinstance(data, bytes) else (node, data, b"")
            for node, data in enumerate(items, first)]


def one_value(value, *samples, order="<"):
    """Each sample is a list of items, of which each is its bytes or a status."""
    rec = bound(["v"], {1: [value]}, order=order, version=3)
    for sample in samples:
        rec.sample(bound=(1, OK), items=numbered(1, *sample))
    return rec


def phases():
    return one_value(item(SIGNED, 1, size=1, names=NAMES), [b"\xff"], [b"\2"], [b"\3"], [b"\4"])


def decoded(kind, *reading, **rest):
    return item(kind, 1, size=8, form=(DECODED, 0), reading=reading, **rest)


def interpreter(decoder, slots, params, samples, names=(), order="<"):
    parts = {FUNCTION: STRING, FILE: STRING, LINE: UNSIGNED, FRAMES: STACK}
    rec = bound(["function", "file", "line", Value("stack", STACK, source=IN_LAYOUT, extra=True)],
                {1: [decoded(kind, decoder, part, 0, slots, params, names=list(names))
                     for part, kind in parts.items()]}, order=order, version=4)
    rec.events[0].callchain = True
    for items in samples:
        rec.sample(bound=(1, OK), items=items)
    rec.sample()
    return rec


def python_frame(name, file="a.py", order="<", owner=0, kind=CODE_TYPE, unit=1):
    def text(string):
        width = 0 if string.isascii() else 1 if max(string) < "\u0100" else \
            2 if max(string) < "\U00010000" else 4
        coding = {0: "ascii", 1: "latin-1", 2: "utf-16", 4: "utf-32"}[width]
        data = string.encode(coding + ("" if width < 2 else "-le" if order == "<" else "-be"))
        return [bytes([0x20 | width << 2 if width else 0x64]),
                *(data if width == each else FAULT for each in (0, 1, 2, 4))]

    return numbered(2, struct.pack(order + "Q", CODE + 1),
                    struct.pack(order + "QB", CODE + BYTECODE + 2 * unit, owner),
                    struct.pack(order + "QQ", kind, 10), *text(name), *text(file))


def python_sample(*frames, end=OK, order="<", first=0x5000, second=1):
    # The table gives line 7 to the first code unit, and then lines 9, 8 and no line.
    table = bytes([0x80, 0, 0xe0, 0, 0, 0xe8, 3, 0xf8])
    lines = [struct.pack(order + "I", 7), struct.pack(order + "Q", len(table)), table]
    return [*sum(frames, []), (1, end, b""), *numbered(15, *lines, *lines, *(
        struct.pack(order + "Q", word) for word in (first, second, 1)),
        struct.pack(order + "QQ", 0x5100, 0x6000))]


def python(*samples, order="<"):
    return interpreter(PYTHON, range(1, 25), [CODE_TYPE, BYTECODE, 8], samples, order=order)


def python_recording(order):
    frames = [python_frame(name, "/é.py", order) for name in ("naïve", "сумма", "𠀀", "main")]
    return python(python_sample(*frames, order=order), order=order)


class Keyed(Recording):
    """Python frames that have keys. The node of each slot is one more than the slot."""
    LIST, CODE, HEAD, NAME, FILE, LINES, TABLE, POSITION, KEY = 1, 2, 4, 5, 10, 15, 17, 25, 26

    def __init__(self, order="<", decoder=KEYED_PYTHON):
        parts = {"function": STRING, "file": STRING, "line": UNSIGNED, "stack": STACK}
        values = [Value(name, kind, source=IN_LAYOUT, extra=kind == STACK)
                  for name, kind in parts.items()]
        layout = [item(kind, 44, size=8, form=(KEYED, 1),
                       reading=(decoder, part, 0, range(1, 45), [0, BYTECODE]))
                  for part, kind in enumerate(parts.values())]
        super().__init__(Event([], values, callchain=True, layouts={1: layout, 2: layout}),
                         order=order, version=VERSION)

    def function(self, key, name, status=OK):
        """Its code starts at line 7, and has a unit on each of the lines 8 to 11."""
        def text(node, data):
            return numbered(node, self.pack("I", len(data)), status or data)

        for index in range(2):
            self.define(key + (self.TABLE << 32) + index, self.TABLE,
                        [(self.TABLE, OK, b"\xd8" * 2)])
        self.define(key, self.KEY, [
            (self.CODE, OK, self.pack("I", CODE)), (self.HEAD, OK, self.pack("I", 4)),
            *text(self.NAME, name.encode()), *text(self.FILE, b"a.py"),
            *numbered(self.LINES, self.pack("I", 7), self.pack("I", 4), b"")], (1, status))

    def frames(self, keys, end, unit=2):
        position = self.POSITION, OK, self.pack("I", CODE + BYTECODE + 2 * unit)
        return [*(each for key in keys for each in (position, (self.KEY, OK, self.pack("Q", key)))),
                (self.LIST, end, b"")]

    def stack(self, *keys, again=None, binding=1):
        """With again, the list ends in a fault, and the sample has that key of a second reading."""
        items = self.frames(keys, FAULT if again else OK)
        self.sample(bound=(binding, OK),
                    items=items + ([(0, OK, self.pack("Q", again))] if again else []))

    def read_again(self, key, *keys):
        self.define(key, 0, self.frames(keys, OK))


def php_recording():
    def sample(kind, page_end=b"\1" * 8, string=b"\x46"):
        return [*numbered(2, kind, b"total", b"Cart", b"a.php", string),
                *numbered(2, NULL, NULL, NULL, NULL, NULL),
                *numbered(2, b"\2", NULL, NULL, b"a.php", b"\6"),
                (1, OK, b""), *numbered(7, b"\1" * 8, page_end)]

    return interpreter(PHP, range(1, 9), [], [
        sample(b"\2"), sample(b"\1"), sample(b"\x77"), sample(b"\2", page_end=b"\2" * 8),
        sample(b"\2", string=b"\7")])


def ruby_recording():
    def frame(magic, name=b"", method=0):
        text = [struct.pack("<I", 5), name, FAULT]
        return numbered(3, struct.pack("<I", magic), struct.pack("<I", method), *text,
                        struct.pack("<I", 0x2005), b"\1", b"a.rb", FAULT, FAULT, FAULT)

    def sample(depth, *frames):
        return [(1, OK, struct.pack("<QQQ", 0x1000, 0x200, 0x2000 - 56 * depth)),
                *sum(frames, []), (2, OK, b"")]

    top, dummy = frame(0x77770001, b"<main>"), frame(0x79990001)
    return interpreter(RUBY, range(1, 14), [56], [
        sample(3, frame(0x55550001, method=43), top, dummy, frame(0x11110001, b"beyond")),
        sample(3, frame(0x55550001, method=44), top, dummy),
        sample(3, frame(0x12340001, b"stale"), top, dummy)], names=[(43, "+")])


def statements(*samples):
    """Each sample is a text, or a text, an id and perhaps another text for pg_stat_activity."""
    def part(kind, number):
        return decoded(kind, POSTGRES, number, 0, range(1, 8), [RUNNING, COPIED])

    rec = bound(["query", "query_id"], {1: [part(STRING, QUERY), part(SIGNED, QUERY_ID)]},
                version=4)
    for sample in samples:
        text, number, *other = (sample, 0) if isinstance(sample, str) else sample
        data = text.encode(errors="surrogateescape")
        activity = other[0].encode() if other else data
        pid, state, size = (struct.pack("<I", word) for word in (77, RUNNING, ACTIVITY_SIZE))
        items = data[:COPIED], pid, pid, state, activity[:ACTIVITY_SIZE - 1], size, \
            struct.pack("<q", number)
        rec.sample(bound=(1, OK), items=[(node, OK, each) for node, each in enumerate(items, 1)])
    return rec


class Waits(Recording):
    """A recording like that of 'perf record --off-cpu --user-data tag'. Times are in ms."""

    def __init__(self, **kwargs):
        events = [Event([8], [Value("tag", STRING)], config, regs=1 << 8, callchain=True)
                  for config in (0, 3)]
        super().__init__(*events, **kwargs)
        self.time = 1000 * MS

    def attr(self, ev):
        attr = bytearray(super().attr(ev))
        # CPU; sample_id_all and context_switch
        attr[24:32] = self.pack("Q", 0x10107 | 1 << 5 | 1 << 7 | 1 << 12 | 1 << 25)
        attr[40:48] = self.pack("Q", sum(1 << (bit if self.order == "<" else 63 - bit)
                                         for bit in (18, 26)[:1 + bool(ev.config)]))
        return bytes(attr)

    def features(self):
        events = b"".join(self.attr(ev) + self.pack("II16sQ", 1, 16, name, i + 1) for i, (ev, name)
                          in enumerate(zip(self.events, (b"cpu-clock", b"offcpu-time"))))
        self.foreign = {HEADER_ARCH: self.pack("I12s", 12, b"x86_64"),
                        HEADER_NRCPUS: self.pack("II", 4, 4),
                        HEADER_EVENT_DESC: self.pack("II", 2, 368) + events}
        return super().features()

    def sideband(self, kind, misc, pid, body, cpu=0):
        # Use the CPU-wide switch record in one byte order, so that both kinds are tested.
        if kind == SWITCH and self.order == ">":
            kind, body = SWITCH + 1, bytes(8)
        self.records.append(self.record(kind, misc, padded(body) +
                                        self.pack("iiQIIQ", PID, pid, self.time, cpu, 0, 2)))

    def after(self, ms):
        self.time += ms * MS
        return self

    def take(self, event, tag, tid, cpu, user=True):
        body = self.pack("QQIIQIIQ", event + 1, 2**64 - 4096 if event else BASE, PID, tid,
                         self.time, cpu, 0, 1 if event else MS)
        body += self.pack("QqQ", 2, -512, BASE) + (self.pack("QQ", 2, BASE) if user else bytes(8))
        body += tag.encode().ljust(8, b"\0") + self.pack("QHBBI", 1, len(tag), OK, 0, 0)
        self.records.append(self.record(SAMPLE, KERNEL if event else 2, body))

    def run(self, tag, tid=PID, cpu=0):
        self.after(1).take(0, tag, tid, cpu)

    def leave(self, tag, tid=PID, cpu=0, preempted=False, user=True):
        self.after(1).take(1, tag, tid, cpu, user)
        self.sideband(SWITCH, OUT | PREEMPTED * preempted, tid, b"", cpu)

    def enter(self, tid=PID, cpu=0):
        self.sideband(SWITCH, 0, tid, b"", cpu)

    def wait(self, tag, ms, **kwargs):
        self.leave(tag, **kwargs)
        self.after(ms).enter(kwargs.get("tid", PID), cpu=1)

    def mark(self, kind=THROTTLE, tid=-1, cpu=0):
        self.sideband(kind, 0, tid, self.pack("QQQ", self.time, 2, 2), cpu)

    def lost(self, cpu):
        self.sideband(LOST, 0, PID, self.pack("QQ", 2, 5), cpu)

    def task(self, kind, tid):
        self.sideband(kind, 0, tid, self.pack("IIIIQ", PID, PID, tid, PID, self.time))

    def round(self):
        self.records.append(self.record(ROUND, 0, b""))


class Patched(Recording):
    """A recording with changed attrs. Each change is an offset, a format and a value."""

    def __init__(self, changes, *events, **kwargs):
        super().__init__(*events, **kwargs)
        self.changes = changes

    def attr(self, ev):
        attr = bytearray(super().attr(ev))
        for offset, fmt, value in self.changes:
            struct.pack_into("<" + fmt, attr, offset, value)
        return bytes(attr)


class Tracepoint(Patched):
    """A recording of the tracepoint test:mark, whose number is 7, with a value "id"."""

    def __init__(self):
        def sized(text):
            return struct.pack("<Q", len(text)) + text

        field = b"\tfield:%s;\toffset:%d;\tsize:%d;\tsigned:0;\n"
        page = field % (b" u64 timestamp", 0, 8) + field % (b" local_t commit", 8, 8) + \
            field % (b" int overwrite", 8, 1) + field % (b" char data", 16, 4080)
        mark = b"name: mark\nID: 7\nformat:\n" + field % (b"unsigned short common_type", 0, 2) + \
            field % (b"int common_pid", 4, 4) + b'\n\nprint fmt: "marked"\n'
        self.formats = padded(
            b"\x17\x08Dtracing0.5\0\0\x08" + struct.pack("<I", 4096) +
            b"header_page\0" + sized(page) + b"header_event\0" + sized(b"") +
            struct.pack("<II", 0, 1) + b"test\0" + struct.pack("<I", 1) + sized(mark) + bytes(8))
        # The type, the number, and PERF_SAMPLE_RAW
        super().__init__([(0, "I", 2), (8, "Q", 7), (24, "Q", 0x2010507)],
                         Event([8], [Value("id", UNSIGNED, size=8)]))

    def hit(self, pid):
        self.sample(struct.pack("<Q", 42), pid=pid)
        body, raw = self.records[-1][8:], struct.pack("<IHHII", 12, 7, 0, pid, 0)
        self.records[-1] = self.record(9, 2, body[:40] + raw + body[40:])

    def file(self):
        self.foreign = {HEADER_TRACING_DATA: self.formats}
        return super().file()

    def pipe(self):
        self.foreign = {}
        data = super().pipe()
        start = len(data) - sum(map(len, self.records))
        return (data[:start] + self.record(66, 0, struct.pack("<II", len(self.formats), 0)) +
                self.formats + data[start:])


def compressed(rec):
    """Put the records of rec in a frame of zstd, whose blocks are stored as they are."""
    data = b"".join(rec.records)
    # Empty blocks bring the record to a multiple of 8 bytes.
    frame = struct.pack("<IBB", 0xfd2fb528, 0, 0x38) + bytes(3 * 5)
    rec.records = [rec.record(81, 0, frame + (len(data) << 3).to_bytes(3, "little") + data)]

    features = rec.features()
    features[HEADER_COMPRESSED] = struct.pack("<6I", 0, 1, 1, 1, 1 << 16, 0)
    rec.features = lambda: dict(sorted(features.items()))
    return rec
