# SPDX-License-Identifier: GPL-2.0
"""What the export scripts share: values as root frames, waits, and sums of samples."""

import io
import os
import sys
from typing import Any, Dict, Iterable, Iterator, List, NamedTuple, Optional, Tuple

import perf_profile

# The event whose periods are the nanoseconds that a thread was off the CPU.
WAITS = "offcpu-time"
INTERPRETED = "[interpreted]"

# Like perf's own output, in any locale.
for stream in (sys.stdout, sys.stderr):
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def names_in(options: Iterable[str]) -> List[str]:
    """Each option is a name, or several with commas. They are UTF-8 in any locale."""
    text = os.fsencode(",".join(options)).decode("utf-8", "backslashreplace")
    return [name.strip() for name in text.split(",") if name.strip()]


def refuse_unseen(names: Iterable[str]) -> None:
    """A name may be mistyped. Labels are known only once all samples were seen."""
    unseen = ", ".join(sorted(set(names)))
    if unseen:
        sys.exit(f"No sample has user data named {unseen}.")


def choose_events(events: List[str], wanted: Optional[str]) -> List[str]:
    """Those to show. Samples and nanoseconds cannot be added up."""
    if wanted and events and wanted not in events:
        sys.exit(f"No sample is of the event {wanted}. There are: {', '.join(events)}.")
    if wanted:
        return [wanted]
    if WAITS not in events:
        return events

    others = [event for event in events if event != WAITS]
    if others:
        print(f"Showing {WAITS}, in nanoseconds. For another event, give "
              + " or ".join(f"-e {event}" for event in others) + ".", file=sys.stderr)
    return [WAITS]


def weight(sample: Dict[str, Any]) -> int:
    return int(sample["sample"]["period"]) if sample["ev_name"] == WAITS else 1


class RootFrames:
    def __init__(self, options: List[str]) -> None:
        self.names = names_in(options)
        self.unseen = set(self.names)

    def of_sample(self, sample: Dict[str, Any]) -> List[str]:
        """A frame NAME=VALUE for each name, outermost first."""
        texts = sample.get("user_data_text", {})
        self.unseen.difference_update(texts)
        absent = "[null]" if texts else "[not recorded]"
        return [f"{name}={texts.get(name, absent)}" for name in self.names]

    def check_seen(self) -> None:
        refuse_unseen(self.unseen)


class Sums:
    """perf adds the samples up by itself, and passes none to the script."""

    def __init__(self, event: Optional[str], names: List[str], numeric: List[str],
                 as_roots: bool) -> None:
        self.event = event
        self.names = names + numeric
        perf_profile.start(as_roots, not names, os.fsencode(event or ""),
                           [(name.encode(), name in numeric) for name in self.names])

    def check(self) -> None:
        """After the last sample."""
        events = [name for name, _ in perf_profile.events()]
        if self.event:
            choose_events(events, self.event)
        if events:
            refuse_unseen(name for name, seen in zip(self.names, perf_profile.seen()) if not seen)


class Stack(NamedTuple):
    roots: List[str]
    comm: str
    pid: int
    # Each is a function and its DSO, from the outermost.
    frames: List[Tuple[str, str]]
    weight: int


class Stacks(Sums):
    """Sums for a flame graph."""

    def __init__(self, event: Optional[str], roots: List[str]) -> None:
        super().__init__(event, names_in(roots), [], as_roots=True)
        self.of_waits = False
        self.notes: List[str] = []

    def finish(self, max_values: int) -> Iterator[Stack]:
        self.check()
        events = perf_profile.events()
        sampled = [name for name, is_tracepoint in events if not is_tracepoint]
        chosen = [self.event] if self.event else choose_events(sampled, None)
        self.of_waits = chosen == [WAITS]

        folded = perf_profile.fold(bytes(name in chosen for name, _ in events), self.of_waits,
                                   max_values)
        for name, count in zip(self.names, folded):
            if count:
                self.notes.append(f"{count} values of {name} have less than 1/{max_values} of the "
                                  f"width each, and are shown as {name}=[too narrow].")
                print(self.notes[-1], "--max-values 0 keeps them.", file=sys.stderr)

        frames = perf_profile.frames()
        number = 0
        while each := perf_profile.sum(number):
            values, comm, pid, stack, samples, period = each
            yield Stack([f"{name}={value}" for name, value in zip(self.names, values)], comm, pid,
                        [frames[frame] for frame in reversed(memoryview(stack).cast("I"))],
                        period if self.of_waits else samples)
            number += 1


def input_name(claimed: Optional[str]) -> str:
    """The file that perf reads. Only perf can choose it, so a script's own -i must agree."""
    name: str = perf_profile.input()
    if claimed and os.path.realpath(claimed) != os.path.realpath(name):
        sys.exit(f"perf is reading {name}, not {claimed}: give -i before the '--'.")
    return name
