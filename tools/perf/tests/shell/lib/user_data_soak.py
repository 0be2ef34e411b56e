# SPDX-License-Identifier: GPL-2.0
"""Containers come and go under a recording that switches its files.

With PERF_SOAK_CONTAINERS this is a long run, which also holds perf to its times and its memory.
"""

import ctypes
import os
import statistics
import struct
import time
from collections import Counter, deque

from user_data_file import main
from user_data_fleet import CGROUPS, MARKS, PATIENCE, PYTHON, FleetTest, Service, program

IS_LONG = "PERF_SOAK_CONTAINERS" in os.environ
CONTAINERS = int(os.environ.get("PERF_SOAK_CONTAINERS", 16))
# The containers repeat their kinds, and the host's program is upgraded, after this many.
ROUND = 20 if IS_LONG else 8
CHILDREN = 10
AT_ONCE = 4
# The numbers of the host's program start here.
ON_HOST = 900000
LIBC = ctypes.CDLL(None, use_errno=True)


def mount(kind, path, options=""):
    os.mkdir(path)
    assert not LIBC.mount(b"none", path.encode(), kind.encode(), 0, options.encode())


def renew_build_id(path, number):
    with open(path, "r+b") as file:
        file.seek(file.read(4096).index(struct.pack("III", 4, 20, 3) + b"GNU\0") + 16)
        file.write(struct.pack("I", number))
    os.utime(path, (0, 0))


class Soak(FleetTest):
    def setUp(self):
        super().setUp()
        self.host = self.mount("host")
        self.server = self.install("fleet-0", f"{self.host}/server")
        os.mkdir(f"{self.dir}/image")
        self.install("fleet-1", f"{self.dir}/image/app")
        self.install("fleet-go", f"{self.dir}/image/app-go")
        # Over this, the host's /usr makes a root.
        os.mkdir(f"{self.dir}/base")
        os.symlink(".", f"{self.dir}/base/usr")
        self.expected = Counter()
        self.running, self.ended = deque(), deque()
        self.longest_busy = 0
        self.processes = 0

    def start_container(self, recorder, number):
        root = f"{self.dir}/root{number}"
        kind = number % ROUND
        if kind == 1:
            mount("overlay", root, f"lowerdir={self.dir}/base:/usr")
            command, key, value, children = PYTHON + [number], "function", f"serve_{number}", 0
        elif kind in (2, 3):
            mount("overlay", root, f"lowerdir={self.dir}/base:{self.dir}/image")
            command, key, value, children = ["/app-go", number], "number", str(number), 0
            if kind == 3:
                command, key, children = ["/app", number, CHILDREN], f"tag_{number:06}", CHILDREN
        else:
            # These have the same path, size and time, and often the same device and inode.
            mount("tmpfs", root)
            self.install(f"fleet-{number % 2}", f"{root}/app")
            if number % 4 == 0:
                renew_build_id(f"{root}/app", number)
            command, children = ["/app", number, CHILDREN], CHILDREN
            key, value = f"tag_{number:06}", str(number)

        cgroup = f"{self.slice}/docker-{number:064x}.scope"
        service = Service(recorder, command, cgroup, root, namespace=number % 3 == 0).mark()
        self.expected[key, value] += 1 + children
        self.processes += 1 + children
        self.running.append((service, root, cgroup))

    def end_container(self):
        service, root, cgroup = self.running.popleft()
        service.end()
        os.rmdir(f"{CGROUPS}/{cgroup}")
        self.ended.append((time.monotonic(), root))

    def remove_mounts(self):
        for since, root in list(self.ended):
            waited = time.monotonic() - since
            if LIBC.umount(root.encode()):
                self.longest_busy = max(self.longest_busy, waited)
                self.assertLess(waited, PATIENCE, f"{root} is busy")
            else:
                self.ended.remove((since, root))
                os.rmdir(root)

    def upgrade(self, recorder, number, old):
        """Replace the chosen program as dpkg does, while the old one is running."""
        os.link(self.server, f"{self.server}.old")
        new = self.install(f"fleet-{number // ROUND % 2}", f"{self.server}.new")
        renew_build_id(new, number)
        os.rename(new, self.server)
        os.unlink(f"{self.server}.old")

        tenant = str(ON_HOST + number)
        service = Service(recorder, [self.server, tenant, 0]).mark()
        self.expected.update(2 * [("tenant", tenant), (f"tag_{tenant}", tenant)])
        self.processes += 1
        if old:
            old.mark().end()
        return service

    def files_on_host(self):
        fs = os.statvfs(self.host)
        return fs.f_files - fs.f_ffree

    def churn(self, recorder):
        """Returns perf's memory and descriptors after each round."""
        use, server = [], None
        for number in range(CONTAINERS):
            if number % ROUND == 0:
                server = self.upgrade(recorder, number, server)
            self.start_container(recorder, number)
            if len(self.running) > AT_ONCE:
                self.end_container()
            self.remove_mounts()
            if number % ROUND == ROUND - 1:
                use.append((recorder.kib(), recorder.descriptors()))
            if not IS_LONG and number % 6 == 5:
                recorder.switch()

        server.mark().end()
        while self.running:
            self.end_container()
        while self.ended:
            self.remove_mounts()
            time.sleep(0.05)
        return use

    def programs_in(self, path):
        header = self.perf("report", "--header-only", "-i", path)
        return {line.split("program = ")[1].split(",")[0] for line in header.splitlines()
                if line.startswith("# user data") and "program = " in line}

    def check_values(self, files):
        found = Counter()
        for path in files:
            for _, values in self.marks(path):
                # A container has the variable too, if its program is a copy of the host's.
                tenant = values["tenant"]
                if values.get(f"tag_{tenant:0>6}") == tenant and int(tenant) < ON_HOST:
                    del values["tenant"]
                found.update((name, value) for name, value in values.items() if value[:1] != "[" and
                             name.startswith(("tag_", "attr_", "number", "function", "tenant")))
        self.assertEqual(found - self.expected, Counter(), "wrong values")
        self.assertEqual(self.expected - found, Counter(), "missing values")

    def test_soak(self):
        recorder = self.record("-e", "cpu-clock/freq=19/", *MARKS, "--user-data", "auto:stack",
                               "--user-data", "tenant", "--user-data-exe", self.server,
                               "--switch-output=" + ("10s" if IS_LONG else "signal"))
        before = self.programs_in(self.next_file(recorder))
        descriptors, on_host = recorder.descriptors(), self.files_on_host()
        use = self.churn(recorder)

        # The bindings of the old versions are all that could keep those files.
        deadline = time.monotonic() + PATIENCE
        while (self.files_on_host() > on_host or recorder.descriptors() > descriptors or
               self.programs_in(self.next_file(recorder)) - before):
            self.assertLess(time.monotonic(), deadline, "perf has not let go of the programs")
            time.sleep(1)

        most = recorder.kib("VmHWM")
        recorder.end()
        if IS_LONG:
            self.judge(use, most, [os.path.getsize(path) for path in recorder.files()])
        self.check_values(recorder.files())
        self.assertFalse([line for line in recorder.log if line.startswith("--user-data")])
        self.assertLess(most * 1024, 64e6)

    def next_file(self, recorder):
        if not IS_LONG:
            return recorder.switch()
        recorder.wait_for("Dump ", len(recorder.log))
        return recorder.files()[-1]

    def judge(self, use, most, sizes):
        def quarters(numbers):
            return [round(statistics.median(numbers[len(numbers) * i // 4:
                                                    len(numbers) * (i + 1) // 4]))
                    for i in range(4)]

        kib, descriptors = (quarters(column) for column in zip(*use))
        print(f"\n{CONTAINERS} containers, {self.processes} processes, {len(sizes)} files")
        print(f"In each quarter, KiB of memory: {kib}, and at most {most}")
        print(f"descriptors: {descriptors}; bytes of a file: {quarters(sizes)}")
        print(f"A mount was busy for at most {self.longest_busy:.2f} s")
        # How many containers start in a second varies, and perf keeps each for ten seconds.
        self.assertLessEqual(kib[3], kib[2] * 1.04)
        self.assertLessEqual(descriptors[3], descriptors[1] + AT_ONCE)
        self.assertLess(self.longest_busy, 2)


class Upgrades(FleetTest):
    def test_file_that_is_rewritten_with_its_size_and_time(self):
        server = self.install("fleet-0", f"{self.dir}/server")
        recorder = self.record(*MARKS, "--user-data", "tenant", "--user-data", "otel",
                               "--user-data-exe", server)
        for number in range(1, 4):
            self.start(recorder, [server, number, 0]).mark().end()
            self.install(f"fleet-{number % 2}", server)
        recorder.end()
        self.assertEqual([values["tenant"] for _, values in self.marks(recorder.output)],
                         ["1", "2", "3"])

    def test_large_program_holds_up_no_other(self):
        large = self.install("fleet-go", f"{self.dir}/large-go")
        os.truncate(large, 1 << 30)
        recorder = self.record(*MARKS, "--user-data", "auto")
        go = self.start(None, [large, 1]).mark()
        self.start(recorder, [program("fleet-0"), 2, 0])
        self.assertFalse([line for line in recorder.log if "goroutine = " in line])

        recorder.wait_for("goroutine = ")
        go.mark()
        self.assertLess(recorder.kib("VmHWM") * 1024, 64e6)
        recorder.end()
        self.assertEqual(self.marks(recorder.output)[-1][1]["number"], "1")


if __name__ == "__main__":
    main()
