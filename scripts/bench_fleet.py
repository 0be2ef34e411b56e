#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""bench_fleet.py PROGRAMS: what it costs to leave perf running on a machine of 200 processes.

For a guest with one CPU whose clock counts instructions, so that a nanosecond is an instruction.
PROGRAMS has the programs of perf's tests.
"""

import glob
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(sys.argv[1])
PERIOD, WARM_UP, PERIODS = 10, 6, 3
RECORD = ['perf', 'record', '-a', '-F19', '--no-bpf-event', '--buildid-mmap',
          f'--switch-output={PERIOD}s', '--proc-map-timeout=60000', '-o', 'data']
USER_DATA = ['--user-data', 'auto:stack']

# Each of these answers a line with a line. The interpreters work 16 calls deep meanwhile.
SERVICES = [
    (50, ['/usr/bin/python3', '-I', '-S', '-c', '''import sys
def work(n): return work(n - 1) if n else sum(range(4000))
while sys.stdin.readline(): work(15); print(flush=True)''']),
    (25, ['ruby', '--disable-gems', '-e', '''def work(n)
n > 0 ? work(n - 1) : (1..4000).sum { _1 } end
$stdout.sync = true; (work(13); puts) while gets''']),
    (25, ['php', '-n', '-r', '''function work($n) {
    if ($n) return work($n - 1); for ($i = 0; $i < 4000; $i++) $n += $i; }
while (fgets(STDIN)) { work(15); echo "\\n"; }''']),
    (25, [str(PROGRAMS / 'fleet-go'), '1']),
    (25, [str(PROGRAMS / 'fleet-0'), '1', '0']),
    (50, ['cat']),
]


@dataclass
class Cost:
    """The instructions that perf takes to start, and then each second; and its bytes."""
    start: float
    steady: float
    hourly: float
    kib: int


def start_services() -> list[subprocess.Popen[bytes]]:
    services = []
    for count, command in SERVICES:
        for _ in range(count):
            service = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       bufsize=0)
            cgroup = Path(f'/sys/fs/cgroup/bench.slice/service{service.pid}.service')
            cgroup.mkdir(parents=True)
            (cgroup / 'cgroup.procs').write_text(str(service.pid))
            services.append(service)
    serve(services)
    return services


def serve(services: list[subprocess.Popen[bytes]]) -> None:
    for service in services:
        assert service.stdin and service.stdout
        service.stdin.write(b'\n')
        service.stdout.readline()


def cpu_time(pid: int) -> int:
    """This is the clock that clock_getcpuclockid(3) gives."""
    return time.clock_gettime_ns(~pid << 3 | 2)


def measure(services: list[subprocess.Popen[bytes]], options: list[str]) -> Cost:
    """Each of the services gets a request each second."""
    def run_until(files: int) -> int:
        while len(glob.glob('data.2*')) < files:
            if perf.poll() is not None:
                sys.exit('perf record has failed')
            serve(services)
            time.sleep(1 - time.monotonic() % 1)
        os.write(ctl, b'ping\n')
        os.read(ack, 16)
        return cpu_time(perf.pid)

    os.chdir(tempfile.mkdtemp())
    (ctl_in, ctl), (ack, ack_out) = os.pipe(), os.pipe()
    perf = subprocess.Popen([*RECORD, '--control', f'fd:{ctl_in},{ack_out}', *options],
                            pass_fds=(ctl_in, ack_out), stderr=subprocess.DEVNULL)
    os.close(ack_out)
    start, first, began = run_until(0), run_until(WARM_UP), time.monotonic()
    steady = (run_until(WARM_UP + PERIODS) - first) / (time.monotonic() - began)
    kib = int(Path(f'/proc/{perf.pid}/status').read_text().split('VmHWM:')[1].split()[0])
    files = sorted(glob.glob('data.2*'))[WARM_UP:]
    perf.send_signal(signal.SIGINT)
    perf.wait()
    shutil.copy(files[-1], '/tmp/last.data')
    return Cost(start, steady, sum(map(os.path.getsize, files)) / PERIODS * 3600 / PERIOD, kib)


def export() -> None:
    export = subprocess.Popen(['perf', 'script', '-i', '/tmp/last.data', 'report', 'pprof', '--',
                               '-o', '/tmp/last.pb.gz'], stdout=subprocess.DEVNULL)
    usage = os.wait4(export.pid, 0)[2]
    print(f'Converting one file to pprof: {1000 * (usage.ru_utime + usage.ru_stime):.0f} million'
          f' instructions, {os.path.getsize("/tmp/last.pb.gz")} bytes')


def main() -> None:
    services = start_services()
    print(f'{"# processes":<12}{"perf record":<14}{"M to start":>11}{"k a second":>11}'
          f'{"MB an hour":>11}{"KiB":>7}')
    for state in 'idle', 'working':
        for name in 'plain', 'auto:stack':
            cost = measure(services if state == 'working' else [],
                           USER_DATA if name == 'auto:stack' else [])
            print(f'{state:<12}{name:<14}{cost.start / 1e6:11.0f}{cost.steady / 1e3:11.0f}'
                  f'{cost.hourly / 1e6:11.1f}{cost.kib:7}')
    export()


if __name__ == '__main__':
    main()
