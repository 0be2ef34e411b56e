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
import os
import sys

import perf_profile

sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)),
                             "Perf-Trace-Util/lib/Perf/Trace"))
from UserData import Sums, names_in, output  # noqa: E402 pylint: disable=wrong-import-position


def seconds(text: str) -> int:
    if not 0 <= int(text) < 2**63 // 10**9:
        raise ValueError(text)
    return int(text)


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", default="profile.pb.gz",
                        help="output file, or - for stdout (default: %(default)s)")
    parser.add_argument("-e", "--event", help="export only this event")
    parser.add_argument("--label", action="append", default=[], metavar="NAME[,NAME]",
                        help="keep only these labels "
                        "(default: pid, tid, comm, cgroup, container, unit, "
                        "and all user data but the text of SQL statements)")
    parser.add_argument("--allow-empty", action="store_true",
                        help="succeed even if there is no sample, or none has one of the labels")
    parser.add_argument("--numeric", action="append", default=[], metavar="NAME[,NAME]",
                        help="make these integers numeric labels, which pprof selects by range")
    parser.add_argument("--start-time", type=seconds, default=0, metavar="SECONDS",
                        help="when the recording began, in seconds since the epoch "
                        "(default: as recorded)")
    return parser.parse_args()


def trace_end() -> None:
    sums.check(args.allow_empty)
    # The usual level would take longer than all the rest.
    with output(args.output) as out:
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=out, mtime=0) as packed:
            count = perf_profile.pprof(packed.write, args.start_time * 10**9)
    if args.output != "-":
        print(f"Wrote {count} distinct stacks and labels to {args.output}")


if __name__ == "__main__":
    args = parse_args()
    labels = names_in(args.label)
    sums = Sums(args.event, labels, names_in(args.numeric), has_all=not labels)
