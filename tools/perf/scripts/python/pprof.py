# SPDX-License-Identifier: GPL-2.0
#
# Usage:
#
#     perf record -g --user-data request_id -- ./server
#     perf script report pprof -- -o profile.pb.gz
#     go tool pprof -tags profile.pb.gz
"""Export perf samples as a pprof profile, with user data as labels."""

import argparse
import gzip
import importlib
import re
import sys
from collections import defaultdict
from typing import Any, Dict, List, NamedTuple, Set, Tuple, Union

PACKAGE = "perftools.profiles"

# The part of pprof's profile.proto that is used here: the type, name and
# number of each field. A type that ends in * is repeated.
SCHEMA = {
    "Profile": [("ValueType*", "sample_type", 1), ("Sample*", "sample", 2),
                ("Mapping*", "mapping", 3), ("Location*", "location", 4),
                ("Function*", "function", 5), ("string*", "string_table", 6),
                ("int64", "time_nanos", 9), ("int64", "duration_nanos", 10),
                ("ValueType", "period_type", 11), ("int64", "period", 12),
                ("int64", "default_sample_type", 14)],
    "ValueType": [("int64", "type", 1), ("int64", "unit", 2)],
    "Sample": [("uint64*", "location_id", 1), ("int64*", "value", 2), ("Label*", "label", 3)],
    "Label": [("int64", "key", 1), ("int64", "str", 2), ("int64", "num", 3),
              ("int64", "num_unit", 4)],
    "Mapping": [("uint64", "id", 1), ("int64", "filename", 5), ("bool", "has_functions", 7)],
    "Location": [("uint64", "id", 1), ("uint64", "mapping_id", 2), ("Line*", "line", 4)],
    "Line": [("uint64", "function_id", 1), ("int64", "line", 2)],
    "Function": [("uint64", "id", 1), ("int64", "name", 2), ("int64", "system_name", 3),
                 ("int64", "filename", 4)],
}

UNKNOWN = "[unknown]"
INTERPRETED = "[interpreted]"
INT64_MAX = 2**63 - 1

Sample = Dict[str, Any]
Labels = Tuple[Tuple[str, Union[str, int]], ...]


class Frame(NamedTuple):
    dso: str
    symbol: str
    file: str = ""
    line: int = 0


def frame_of(entry: Dict[str, Any]) -> Frame:
    """For the frame of an interpreter, the DSO is the source file."""
    dso, symbol = entry.get("dso", UNKNOWN), entry.get("sym", {}).get("name", UNKNOWN)
    file, _, line = entry.get("sym_srcline", "").rpartition(":")
    return Frame(INTERPRETED, symbol, file, int(line)) if file == dso else Frame(dso, symbol)


def new_profile() -> Any:
    """An empty Profile message. Its class is made here, so protoc is not needed."""
    try:
        descriptors = importlib.import_module("google.protobuf.descriptor_pb2")
        factory = importlib.import_module("google.protobuf.message_factory")
    except ImportError:
        sys.exit("pprof.py needs the Python protobuf library (package python3-protobuf), "
                 f"which the Python in {sys.prefix} does not have.")

    kinds = descriptors.FieldDescriptorProto
    proto = descriptors.FileDescriptorProto(name="profile.proto", package=PACKAGE, syntax="proto3")
    for message, fields in SCHEMA.items():
        described = proto.message_type.add(name=message)
        for declared, name, number in fields:
            kind = declared.rstrip("*")
            label = kinds.LABEL_OPTIONAL if kind == declared else kinds.LABEL_REPEATED
            field = described.field.add(name=name, number=number, label=label)
            if kind in SCHEMA:
                field.type = kinds.TYPE_MESSAGE
                field.type_name = f".{PACKAGE}.{kind}"
            else:
                field.type = getattr(kinds, "TYPE_" + kind.upper())
    return factory.GetMessages([proto])[f"{PACKAGE}.Profile"]()


def printable(text: str) -> str:
    """pprof prints names as they are, so they must not hold controls."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def label_text(text: str) -> str:
    """perf's text for a value, less the escapes of quotes, which a label can do without."""
    if "\\" not in text:
        return text
    return re.sub(r"\\(.)", lambda m: '"' if m[1] == '"' else m[0], text)


def value_type(event: str) -> Tuple[str, str]:
    if re.match(r"(cpu|task)-clock\b", event):
        return "cpu", "nanoseconds"
    return printable(event), "count"


class Exporter:
    """Sums the samples by stack and labels, and writes the sums at the end."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.profile = new_profile()
        self.strings = {"": 0}
        self.frames: Dict[Frame, int] = {}
        # For each event, the number of samples and the sum of their periods.
        self.sums: Dict[Tuple[Tuple[int, ...], Labels], Dict[str, List[int]]] = defaultdict(dict)
        self.events: Dict[str, None] = {}
        self.unseen: Set[str] = set(args.label + args.numeric)
        self.first_time = self.last_time = 0

    def stack(self, sample: Sample) -> Tuple[int, ...]:
        frames = [frame_of(entry) for entry in sample["callchain"]]
        if not frames:
            frames = [Frame(sample.get("dso", UNKNOWN), sample.get("symbol", UNKNOWN))]
        return tuple(self.frames.setdefault(frame, len(self.frames) + 1) for frame in frames)

    def labels(self, sample: Sample) -> Labels:
        labels: Dict[str, Union[str, int]] = {"comm": printable(sample["comm"])}
        for name, text in sample.get("user_data_text", {}).items():
            value = sample["user_data"][name]
            if name in self.args.numeric and isinstance(value, int) and value <= INT64_MAX:
                labels[name] = value
            else:
                labels[name] = label_text(text)
        self.unseen.difference_update(labels)
        return tuple((name, value) for name, value in labels.items()
                     if not self.args.label or name in self.args.label + self.args.numeric)

    def add(self, sample: Sample) -> None:
        event = sample["ev_name"]
        if self.args.event and event != self.args.event:
            return
        self.events[event] = None
        self.last_time = sample["sample"]["time"]
        self.first_time = self.first_time or self.last_time
        sums = self.sums[self.stack(sample), self.labels(sample)].setdefault(event, [0, 0])
        sums[0] += 1
        sums[1] += sample["sample"]["period"]

    def string(self, text: str) -> int:
        return self.strings.setdefault(text, len(self.strings))

    def put_types(self) -> None:
        """A count of all samples, and then a column for each event."""
        types = [("samples", "count")]
        for event in self.events:
            name, unit = value_type(event)
            types.append((printable(event) if (name, unit) in types else name, unit))
        for name, unit in types:
            self.profile.sample_type.add(type=self.string(name), unit=self.string(unit))

        main = self.profile.sample_type[1]
        self.profile.default_sample_type = main.type
        self.profile.period_type.CopyFrom(main)
        event = next(iter(self.events))
        of_main = [sums[event] for sums in self.sums.values() if event in sums]
        self.profile.period = sum(s[1] for s in of_main) // sum(s[0] for s in of_main)

    def put_frames(self) -> None:
        # pprof takes the first mapping for the program.
        dsos = sorted({frame.dso for frame in self.frames},
                      key=lambda dso: (dso.startswith("["), ".so" in dso, dso))
        mappings = {dso: number for number, dso in enumerate(dsos, 1)}
        for dso, number in mappings.items():
            # With has_functions, pprof does not look for the file.
            self.profile.mapping.add(id=number, has_functions=True,
                                     filename=self.string(printable(dso)))

        functions: Dict[Frame, int] = {}
        for frame, number in self.frames.items():
            function = functions.setdefault(frame._replace(line=0), number)
            if function == number:
                name = self.string(printable(frame.symbol))
                self.profile.function.add(id=number, name=name, system_name=name,
                                          filename=self.string(printable(frame.file)))
            location = self.profile.location.add(id=number, mapping_id=mappings[frame.dso])
            location.line.add(function_id=function, line=frame.line)

    def put_samples(self) -> None:
        for (stack, labels), sums in self.sums.items():
            periods = [sums[event][1] if event in sums else 0 for event in self.events]
            sample = self.profile.sample.add(location_id=stack,
                                             value=[sum(s[0] for s in sums.values())] + periods)
            for name, value in labels:
                key = self.string(printable(name))
                if isinstance(value, int):
                    # Without a unit, a label of 0 would be the same as none.
                    sample.label.add(key=key, num=value, num_unit=self.string("count"))
                else:
                    sample.label.add(key=key, str=self.string(value))

    def write(self) -> None:
        if not self.sums:
            sys.exit("There are no samples to export.")
        if self.unseen:
            sys.exit(f"No sample has user data named {', '.join(sorted(self.unseen))}.")

        self.put_types()
        self.put_frames()
        self.put_samples()
        self.profile.time_nanos = self.args.start_time * 10**9
        self.profile.duration_nanos = max(self.last_time - self.first_time, 0)
        self.profile.string_table.extend(self.strings)

        data = gzip.compress(self.profile.SerializeToString(), mtime=0)
        if self.args.output == "-":
            sys.stdout.buffer.write(data)
            sys.stdout.flush()
            return
        try:
            with open(self.args.output, "wb") as out:
                out.write(data)
        except OSError as err:
            sys.exit(f"Error writing output file: {err}")
        print(f"Wrote {len(self.sums)} distinct stacks and labels to {self.args.output}")


def names(text: str) -> List[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", default="profile.pb.gz",
                        help="output file, or - for stdout (default: %(default)s)")
    parser.add_argument("-e", "--event", help="export only this event")
    parser.add_argument("--label", type=names, action="extend", default=[], metavar="NAME[,NAME]",
                        help="keep only these labels (default: comm and all user data)")
    parser.add_argument("--numeric", type=names, action="extend", default=[],
                        metavar="NAME[,NAME]",
                        help="make these integers numeric labels, which pprof selects by range")
    parser.add_argument("--start-time", type=int, default=0, metavar="SECONDS",
                        help="when the recording began, in seconds since the epoch")
    return parser.parse_args()


if __name__ == "__main__":
    exporter = Exporter(parse_args())
    process_event = exporter.add
    trace_end = exporter.write

    def trace_unhandled(_event: str, _context: object, _fields: object, sample: Sample) -> None:
        """perf passes the samples of tracepoints here."""
        exporter.add(sample)
