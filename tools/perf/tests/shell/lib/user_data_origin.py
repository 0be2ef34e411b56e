# SPDX-License-Identifier: GPL-2.0
"""Where on a machine a sample comes from: the sort keys, and pprof's labels and mappings."""

import gzip
import os
import re
import subprocess
import threading

from user_data_file import main
from user_data_fleet import CGROUPS, MARKS, FleetTest, program
from user_data_scripts import message, varints

A, B = "a1" * 32, "b2" * 32
# A cgroup below a slice, its container, and its unit
PATHS = [
    ("nginx.service", None, "nginx.service"),
    ("app.slice/app@eu.service/workers", None, "app@eu.service"),
    ("_cpu.service", None, "cpu.service"),
    ("user@0.service/app.slice/editor.scope", None, "user@0.service"),
    (f"docker-{A}.scope", A, f"docker-{A}.scope"),
    (f"docker/{A}", A, None),
    (f"kubepods.slice/cri-containerd-{A}.scope", A, f"cri-containerd-{A}.scope"),
    (f"containerd.service/kubepods-pod1.slice:cri-containerd:{B}", B, "containerd.service"),
    (f"libpod-{B}.scope/container", B, f"libpod-{B}.scope"),
    (f"libpod-conmon-{B}.scope", None, f"libpod-conmon-{B}.scope"),
    (f"docker/{B}/kubelet/crio-{A}", A, None),
    ("lxc.payload.web/init.scope", "web", None),
    ("systemd-nspawn@db.service/payload", "db", "systemd-nspawn@db.service"),
    (f"job-0{A}", None, None),
    (f"job-{A[1:]}", None, None),
]


def build_id(path):
    notes = subprocess.run(["readelf", "-n", path], capture_output=True, text=True, check=True)
    return re.search(r"Build ID: (\w+)", notes.stdout)[1]


class Origin(FleetTest):
    def export(self, *args):
        """Returns the strings of the profile, and the profile."""
        self.need_python_scripting()
        self.perf("script", "--kallsyms", "/dev/null", "report", "pprof", "--", "-o", "out", *args)
        profile = message(gzip.decompress(self.read("out")))
        return [text.decode() for text in profile[6]], profile

    def labels(self, *args):
        strings, profile = self.export(*args)
        return [{strings[label[1][0]]: strings[label[2][0]] if 2 in label else label[3][0]
                 for label in map(message, message(sample).get(3, []))} for sample in profile[2]]

    def test_keys_and_labels(self):
        def start(recorder, cgroups):
            return [self.start(recorder, [program("fleet-0"), 1, 0], f"{self.slice}/{cgroup}")
                    for cgroup, _, _ in cgroups]

        services = start(None, PATHS[:10])
        recorder = self.record(*MARKS, "--user-data", "auto")
        services += start(recorder, PATHS[10:])
        go = self.start(recorder, [program("fleet-go"), 1], f"{self.slice}/docker/{A}")
        for service in *services, go:
            service.mark().end()
        recorder.end()

        rows = self.rows("tid,container,unit", "--comms", "fleet-0")
        self.assertEqual(rows, {f"{service.pid}|{container or '[null]'}|{unit or '[null]'}": 1
                                for service, (_, container, unit) in zip(services, PATHS)})
        self.assertEqual(self.rows("container,udata:container", "--comms", "fleet-go"),
                         {f"{A}|of the program": 1})

        labels = {int(each["pid"]): each for each in self.labels()}
        for service, (cgroup, container, unit) in zip(services, PATHS):
            self.assertEqual([labels[service.pid].get(name)
                              for name in ("tid", "comm", "cgroup", "container", "unit")],
                             [str(service.pid), "fleet-0", f"/{self.slice}/{cgroup}", container,
                              unit])
        self.assertEqual((labels[go.pid]["container"], labels[go.pid]["udata:container"]),
                         (A, "of the program"))
        self.assertIn({"pid": services[0].pid, "unit": "nginx.service"},
                      self.labels("--label", "unit", "--numeric", "pid"))

    def test_variable_keeps_its_name(self):
        service = self.start(None, [program("fleet-0"), 7, 0], f"{self.slice}/a.service").mark()
        options = [*MARKS, "--user-data", "unit=tenant", "--user-data-exe", program("fleet-0")]
        recorder = self.record(*options)
        service.mark()
        recorder.end()
        self.assertEqual(self.rows("unit"), {"7": 1})
        self.assertEqual(self.labels("--label", "unit"), [{"unit": "7"}])
        pipe = self.run_perf("inject", "-i", "perf.data").stdout
        self.assertEqual(self.rows("unit,container", "-i", "-", stdin=pipe), {"7|[null]": 1})

        recorder = self.record(*options, "--no-all-cgroups")
        service.mark()
        recorder.end()
        self.assertIn("--all-cgroups", self.refusal("report", "--stdio", "-s", "container"))

    def test_each_file_describes_the_processes_as_they_are(self):
        steady = self.start(None, [program("fleet-0"), 1, 0], f"{self.slice}/a.service").mark()
        script = 'echo; read x; exec "$0" 2 0'
        late = self.start(None, ["/bin/sh", "-c", script, program("fleet-1")])
        late.process.stdout.readline()
        recorder = self.record(*MARKS, "-g", "--user-data", "auto", "--switch-output")
        recorder.switch()

        os.mkdir(cgroup := f"{CGROUPS}/{self.slice}/b.service")
        with open(f"{cgroup}/cgroup.procs", "w") as procs:
            procs.write(str(late.pid))
        late.process.stdin.write(b"\n")
        late.mark()
        recorder.switch()
        for _ in range(2):
            steady.mark()
            late.mark()
            path = recorder.switch()
            self.assertEqual(self.rows("comm,unit", "-i", path),
                             {"fleet-0|a.service": 1, "fleet-1|b.service": 1})
            self.assertEqual(re.findall(r"getppid \((.*)\)", self.perf(
                "script", "--kallsyms", "/dev/null", "-F", "ip,sym,dso", "-i", path)),
                [program("fleet-0"), program("fleet-1")])

    def test_next_container_with_the_same_numbers_has_its_own_build_id(self):
        recorder = self.record(*MARKS, "--user-data", "auto", "--switch-output")
        os.mkdir(root := f"{self.dir}/root")
        for name in "fleet-0", "fleet-1":
            subprocess.run(["mount", "-t", "tmpfs", "none", root], check=True)
            service = self.start(recorder, [self.install(name, f"{root}/app"), 1, 0])
            recorder.switch()
            service.end()
            subprocess.run(["umount", "-l", root], check=True)
            mmaps = self.perf("script", "--show-mmap-events", "-i", recorder.switch())
            self.assertEqual(re.findall(r"<(\w+)>.*/root/app$", mmaps, re.M),
                             [build_id(program(name))])

    def test_cgroups_that_go_during_a_switch_take_no_other_along(self):
        def churn():
            while not done.is_set():
                for change in os.mkdir, os.rmdir:
                    for number in range(200):
                        change(f"{CGROUPS}/{self.slice}/brief{number}")

        services = [self.start(None, [program("fleet-0"), 1, 0], f"{self.slice}/{name}.service")
                    for name in "abc"]
        recorder = self.record(*MARKS, "--user-data", "auto", "--switch-output")
        done = threading.Event()
        thread = threading.Thread(target=churn)
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(done.set)

        files = []
        for _ in range(6):
            for service in services:
                service.mark()
            files.append(recorder.switch())
        done.set()
        for path in files:
            self.assertEqual(self.rows("unit", "-i", path),
                             {"a.service": 1, "b.service": 1, "c.service": 1})

    def test_store_can_symbolize(self):
        """The host has another program at the path, and the container is gone by the export."""
        path = self.install("fleet-0", f"{self.dir}/app")
        os.makedirs(f"{self.dir}/root{self.dir}")
        inner = self.install("fleet-1", f"{self.dir}/root{path}")
        service = self.start(None, [path, 1, 0], root=f"{self.dir}/root", namespace=True).mark()
        recorder = self.record(*MARKS, "-g", "--user-data", "auto", "--switch-output")
        os.unlink(inner)
        recorder.switch()
        service.mark().end()
        os.rename(recorder.switch(), f"{self.dir}/finished")
        recorder.end()
        os.rename(f"{self.dir}/finished", f"{self.dir}/perf.data")

        strings, profile = self.export()
        mapping = message(profile[3][0])
        self.assertEqual(strings[mapping[6][0]], build_id(program("fleet-1")))
        self.assertNotIn(7, mapping)

        # This program is not position-independent, so its addresses are those of its file.
        locations = [message(profile[4][number - 1])
                     for number in varints(message(profile[2][0])[1][0])]
        leaf = next(each for each in locations if each[2] == mapping[1])
        self.assertNotIn(4, leaf)
        self.assertTrue(mapping[2][0] <= leaf[3][0] < mapping[3][0])
        self.assertEqual(mapping[2][0] - mapping.get(4, [0])[0], 0x400000)
        self.assertIn("getppid", subprocess.run(
            ["addr2line", "-fe", program("fleet-1"), hex(leaf[3][0])], capture_output=True,
            text=True, check=True).stdout)


if __name__ == "__main__":
    main()
