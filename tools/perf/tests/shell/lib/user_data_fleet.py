# SPDX-License-Identifier: GPL-2.0
"""What the tests of long recordings share: a running perf, and containers for it to record."""

import glob
import os
import re
import shutil
import signal
import subprocess
import threading

from user_data_file import PerfTest

PROGS = os.environ.get("PERF_USER_DATA_PROGS", "")
CGROUPS = "/sys/fs/cgroup"
PATIENCE = 300
GETPPID = {"x86_64": 110, "aarch64": 173}.get(os.uname().machine)
# One sample for each call of getppid().
MARKS = ["-e", "raw_syscalls:sys_enter", "--filter", f"id=={GETPPID}"]

# Like user_data/fleet.c without children, but the number is in the name of a function.
PYTHON = ["/usr/bin/python3", "-I", "-S", "-c", """
import os, sys
exec(f"def serve_{sys.argv[1]}(): os.getppid()")
while sys.stdin.readline():
    globals()[f"serve_{sys.argv[1]}"]()
    print(flush=True)
"""]


def program(name):
    return os.path.join(PROGS, name)


class Recorder:
    """perf record -a, which is recording once this has been made."""

    def __init__(self, output, *options):
        (ctl, self.ctl), (self.ack, ack) = os.pipe(), os.pipe()
        self.output = output
        self.perf = subprocess.Popen(
            ["perf", "record", "-a", "-v", "-N", "--no-bpf-event", "--buildid-mmap", "-o", output,
             "--proc-map-timeout=60000", "--control", f"fd:{ctl},{ack}", *options],
            pass_fds=(ctl, ack), stderr=subprocess.PIPE, text=True, errors="replace")
        os.close(ctl)
        os.close(ack)
        self.log = []
        self.news = threading.Condition()
        self.reader = threading.Thread(target=self.read_log, daemon=True)
        self.reader.start()
        self.ping()

    def read_log(self):
        for line in self.perf.stderr:
            with self.news:
                self.log.append(line)
                self.news.notify()

    def ping(self):
        os.write(self.ctl, b"ping\n")
        assert os.read(self.ack, 16), "".join(self.log[-20:])

    def drain(self):
        """perf reads its rings between any two commands."""
        self.ping()
        self.ping()

    def wait_for(self, pattern, start=0):
        """Returns the number of the first line of the log, from start on, that matches."""
        with self.news:
            while True:
                for start in range(start, len(self.log)):
                    if re.search(pattern, self.log[start]):
                        return start
                assert self.news.wait(PATIENCE), f"no '{pattern}' in {''.join(self.log[-20:])}"

    def switch(self):
        """Returns the finished file, once the next has been begun."""
        start = len(self.log)
        self.perf.send_signal(signal.SIGUSR2)
        name = re.search(r"Dump (\S+)", self.log[self.wait_for("Dump ", start)])[1]
        self.ping()
        return name

    def end(self, how=signal.SIGINT):
        self.perf.send_signal(how)
        self.perf.wait(PATIENCE)
        self.reader.join()
        self.perf.stderr.close()

    def files(self):
        return sorted(glob.glob(self.output + ".2*"))

    def kib(self, name="VmRSS"):
        with open(f"/proc/{self.perf.pid}/status") as status:
            return int(status.read().split(name + ":")[1].split()[0])

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.perf.pid}/fd"))


class Service:
    """A program like user_data/fleet.c, which perf has bound once this has been made."""

    def __init__(self, recorder, command, cgroup="", root="/", namespace=False):
        start = len(recorder.log) if recorder else 0
        os.makedirs(f"{CGROUPS}/{cgroup}", exist_ok=True)
        self.process = subprocess.Popen(
            [program("fleet-0"), "enter", f"{CGROUPS}/{cgroup}", root, str(int(namespace)),
             *map(str, command)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.pid = self.process.pid
        if not recorder:
            return

        if command[0].endswith("-go"):
            recorder.wait_for("^user data: goroutine = ", start)
        elif command[0] == PYTHON[0]:
            recorder.wait_for(f"^user data: process {self.pid} is bound, with keys", start)
        else:
            start = recorder.wait_for(f"^user data: process {self.pid} has published 1 ", start)
            recorder.wait_for(f"^user data: process {self.pid} is bound", start)

    def mark(self):
        self.process.stdin.write(b"\n")
        assert self.process.stdout.readline()
        return self

    def end(self):
        self.process.communicate()


class FleetTest(PerfTest):
    def setUp(self):
        super().setUp()
        if os.geteuid() or not os.path.exists("/proc/sys/kernel/perf_event_user_data_version"):
            self.skipTest("needs root, and a kernel with user data")
        if not os.path.exists(f"{CGROUPS}/cgroup.controllers") or not GETPPID:
            self.skipTest("needs cgroup2, on x86-64 or arm64")
        if not os.path.exists(program("fleet-go")):
            self.skipTest("needs the programs of user_data/, in PERF_USER_DATA_PROGS, and Go")

        self.slice = f"perf_test_{os.getpid()}.slice"
        self.addCleanup(self.remove_cgroups)

    def remove_cgroups(self):
        for path, _, _ in os.walk(f"{CGROUPS}/{self.slice}", topdown=False):
            os.rmdir(path)

    def record(self, *options, output="perf.data"):
        recorder = Recorder(os.path.join(self.dir, output), *options)
        self.addCleanup(recorder.end, signal.SIGKILL)
        return recorder

    def start(self, *args, **kwargs):
        service = Service(*args, **kwargs)
        self.addCleanup(lambda: service.process.returncode is None and service.end())
        return service

    def mount(self, name, *options):
        path = os.path.join(self.dir, name)
        os.makedirs(path, exist_ok=True)
        subprocess.run(["mount", "-t", "tmpfs", *options, "none", path], check=True)
        self.addCleanup(subprocess.run, ["umount", "-l", path], check=True)
        return path

    def install(self, name, path):
        """As in an image, each version has the same time."""
        shutil.copy(program(name), path)
        os.utime(path, (0, 0))
        return path

    def marks(self, path, *options):
        """The process and the values of each sample of MARKS."""
        text = self.perf("script", "--kallsyms", "/dev/null", "-G", "-F", "pid,event,udata",
                         "-i", path, *options)
        return [(int(pid), dict(re.findall(r'(\S+)="?((?<=")[^"]*|\[[^]]*\]|\S+)', values)))
                for pid, values in re.findall(r"^ *(\d+) +raw_syscalls\S* (.*)", text, re.M)]
