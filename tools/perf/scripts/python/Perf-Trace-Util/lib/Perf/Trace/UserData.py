# SPDX-License-Identifier: GPL-2.0
"""What the export scripts share: sums of samples, root frames, waits, and the output."""

import io
import os
import stat
import sys
from contextlib import contextmanager
from typing import BinaryIO, Iterable, Iterator, List, NamedTuple, Optional

import perf_profile

# The event whose periods are the nanoseconds that a thread was off the CPU.
WAITS = "offcpu-time"
# If this event is chosen, perf gives it those waits and the running time.
WALL_CLOCK = "wall-clock"
INTERPRETED = "[interpreted]"

# Write UTF-8 in any locale, as perf itself does.
for stream in (sys.stdout, sys.stderr):
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def names_in(options: Iterable[str]) -> List[str]:
    """Each option is a name, or several with commas. They are UTF-8 in any locale."""
    text = os.fsencode(",".join(options)).decode("utf-8", "backslashreplace")
    return [name.strip() for name in text.split(",") if name.strip()]


@contextmanager
def output(path: str) -> Iterator[BinaryIO]:
    """Open an export so that only its owner can read it, like perf.data. "-" is stdout."""
    try:
        sys.stdout.flush()
        fd = os.dup(1) if path == "-" else os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
        with open(fd, "wb") as out:
            status = os.fstat(fd)
            # If stdout is an empty file, the shell has just made it for the export.
            if stat.S_ISREG(status.st_mode) and (
                    path != "-" or not status.st_size and os.geteuid() in (0, status.st_uid)):
                os.fchmod(fd, 0o600)
                out.truncate(0)
            yield out
    except BrokenPipeError:
        sys.exit(1)
    except OSError as err:
        sys.exit(f"Error writing {path}: {err.strerror}")


class Event(NamedTuple):
    name: str
    is_tracepoint: bool
    is_clock: bool
    # This is 0 if the event has a fixed period.
    frequency: int


class Sums:
    """perf adds the samples up by itself, and passes none to the script."""

    def __init__(self, event: Optional[str], names: List[str], numeric: List[str], *,
                 has_all: bool, as_roots: bool = False, by_thread: bool = False,
                 keeps_samples: bool = False) -> None:
        self.event = event
        self.names = names + numeric
        perf_profile.start(as_roots, by_thread, keeps_samples, has_all, os.fsencode(event or ""),
                           [(name.encode(), name in numeric) for name in self.names])

    def check(self, allow_empty: bool = False) -> List[Event]:
        """Check the options after the last sample, when the keys of all labels are known."""
        perf_profile.finish()
        events = [Event(*each) for each in perf_profile.events()]
        if allow_empty:
            return events
        if not events:
            sys.exit("There are no samples to export.")
        if self.event and all(each.name != self.event for each in events):
            sys.exit(f"No sample is of the event {self.event}. There are: "
                     + ", ".join(each.name for each in events) + ".")

        unseen = {name for name, seen in zip(self.names, perf_profile.seen()) if not seen}
        if unseen:
            sys.exit(f"No sample has user data named {', '.join(sorted(unseen))}."
                     + (" For pprof's labels cgroup, container and unit, record with --all-cgroups."
                        if unseen & {"cgroup", "container", "unit"} else ""))
        return events

    def say_chosen(self, chosen: List[Event], events: List[Event], unit: str = "") -> None:
        others = [f"-e {each.name}" for each in events if each not in chosen]
        if unit and any(each.is_clock for each in events):
            others.append(f"-e {WALL_CLOCK}")
        if others and not self.event:
            print(f"Showing {', '.join(each.name for each in chosen)}{unit}. "
                  f"For another event, give {' or '.join(others)}.", file=sys.stderr)


def without_tracepoints(events: List[Event]) -> List[Event]:
    """Tracepoints would swamp a profile, so they are shown only if there is nothing else."""
    return [each for each in events if not each.is_tracepoint] or events


class Frame(NamedTuple):
    function: str
    # The path of the DSO, or INTERPRETED
    dso: str
    # The DSO, or the source file of an interpreter's function
    file: str


class Stack(NamedTuple):
    event: Event
    # Each is NAME=VALUE.
    roots: List[str]
    comm: str
    pid: int
    tid: int
    # The outermost frame is first.
    frames: List[Frame]
    # The number of its samples, or the nanoseconds that they stand for
    weight: int


def read_stacks(events: List[Event]) -> Iterator[Stack]:
    frames = [Frame(*each) for each in perf_profile.frames()]
    number = 0
    while each := perf_profile.sum(number):
        event, roots, comm, pid, tid, stack, samples, period = each
        yield Stack(events[event], [f"{name}={value}" for name, value in roots], comm, pid, tid,
                    [frames[frame] for frame in reversed(memoryview(stack).cast("I"))],
                    period if events[event].name in (WAITS, WALL_CLOCK) else samples)
        number += 1


class Stacks(Sums):
    """Sums for a flame graph."""

    def __init__(self, event: Optional[str], roots: List[str], by_thread: bool = False) -> None:
        super().__init__(event, names_in(roots), [], has_all=False, as_roots=True,
                         by_thread=by_thread)
        self.of_waits = False
        self.notes: List[str] = []

    def finish(self, max_values: int) -> Iterator[Stack]:
        events = self.check()
        # Samples and nanoseconds cannot be added up.
        chosen = ([each for each in events if each.name == (self.event or WAITS)]
                  or without_tracepoints(events))
        self.of_waits = chosen[0].name in (WAITS, WALL_CLOCK)
        self.notes += perf_profile.caveats().splitlines()
        self.say_chosen(chosen, events, ", in nanoseconds" if self.of_waits else "")

        folded = perf_profile.fold(bytes(each in chosen for each in events), self.of_waits,
                                   max_values)
        for name, count in zip(self.names, folded):
            if count:
                self.notes.append(f"{count} values of {name} have less than 1/{max_values} of the "
                                  f"width each, and are shown as {name}=[too narrow].")
                print(self.notes[-1], "--max-values 0 keeps them.", file=sys.stderr)
        return read_stacks(events)


def input_name(claimed: Optional[str]) -> str:
    """The file that perf reads. Only perf can choose it, so a script's own -i must agree."""
    name: str = perf_profile.input()
    if claimed and os.path.realpath(claimed) != os.path.realpath(name):
        sys.exit(f"perf is reading {name}, not {claimed}: give -i before the '--'.")
    return name
