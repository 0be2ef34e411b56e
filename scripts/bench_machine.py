#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""bench_machine.py PROGRAMS GOFMT: what it costs perf to follow a whole machine.

For a guest with one CPU whose clock counts instructions. PROGRAMS has the actor of
perf's tests.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PROGRAMS, GOFMT = Path(sys.argv[1]), sys.argv[2]
MOST_PROGRAMS = 40
STORM = 2000


@dataclass
class Cost:
    msecs: float = 0
    kib: int = 0
    log: str = ''


@contextmanager
def recording(*options: str) -> Iterator[Cost]:
    """Run perf record -a during a with block, which begins once perf is recording."""
    (ctl_in, ctl), (ack, ack_out) = os.pipe(), os.pipe()
    cost = Cost()
    with open('log', 'w') as log:
        perf = subprocess.Popen(
            ['perf', 'record', '-a', '-e', 'cpu-clock', '-B', '-N', '--no-bpf-event', '--synth=no',
             '--control', f'fd:{ctl_in},{ack_out}', '-o', 'data', *options],
            pass_fds=(ctl_in, ack_out), stderr=log)
    os.close(ctl_in)
    os.close(ack_out)
    os.write(ctl, b'ping\n')
    if not os.read(ack, 16):
        sys.exit(Path('log').read_text())

    yield cost
    status = Path(f'/proc/{perf.pid}/status').read_text()
    cost.kib = int(status.split('VmHWM:')[1].split()[0])
    os.write(ctl, b'stop\n')
    usage = os.wait4(perf.pid, 0)[2]
    cost.msecs = 1000 * (usage.ru_utime + usage.ru_stime)
    cost.log = Path('log').read_text()


def program(number: int) -> str:
    return os.path.abspath(f'program{number}/actor-linked')


def variable_of(programs: int) -> list[str]:
    return ['--user-data=lib_tls', *(f'--user-data-exe={program(i)}' for i in range(programs))]


@contextmanager
def idle_processes(processes: int, programs: int) -> Iterator[None]:
    (wait, release), (said, say) = os.pipe(), os.pipe()
    pids = [os.posix_spawn(program(i % programs), ['actor', 'wait'], os.environ, file_actions=[
        (os.POSIX_SPAWN_DUP2, wait, 0), (os.POSIX_SPAWN_DUP2, say, 2)]) for i in range(processes)]
    with open(said) as lines:
        for _ in pids:
            lines.readline()

    yield
    os.write(release, b'\n' * processes)
    for pid in pids:
        os.waitpid(pid, 0)


def scale() -> None:
    print(f'{"# processes":<11} programs  {"option":<8} {"CPU ms":>7} {"KiB":>6}  files  reads')
    for processes, programs in (20, 20), (200, 20), (1000, 20), (1000, MOST_PROGRAMS):
        with idle_processes(processes, programs):
            with recording('-F1') as plain:
                pass
            requests = {'variable': variable_of(programs), 'auto': ['--user-data=auto']}
            for name, options in requests.items():
                with recording('-F1', *options) as cost:
                    pass
                with recording('-F1', '-vv', *options) as verbose:
                    pass
                reads = Counter(re.findall(r'user data: reading (.*)', verbose.log))
                print(f'{processes:11} {programs:8}  {name:<8} {cost.msecs - plain.msecs:7.0f}'
                      f' {cost.kib - plain.kib:6} {len(reads):6} {sum(reads.values()):6}')


def msecs_to_values(pid: int, name: str) -> float:
    """Measure from a process's last mapped library to its first sample with a binding."""
    script = subprocess.run(['perf', 'script', '-i', 'data', '--show-mmap-events', '--ns', '-F',
                             'pid,time,udata'], capture_output=True, text=True, check=True)
    mapped = None
    for when, rest in re.findall(rf'^ *{pid} +([0-9.]+): (.*)', script.stdout, re.M):
        if 'PERF_RECORD_MMAP' in rest:
            mapped = float(when)
        elif mapped and re.search(rf'\b{name}=(?!\[(other program|not bound|no user))', rest):
            return 1000 * (float(when) - mapped)
    sys.exit(f'process {pid} never had {name}')


def run_for_a_while(command: list[str]) -> int:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        time.sleep(0.4)
        process.kill()
    return process.pid


def latency() -> None:
    go_sources = next(Path('/usr/share').glob('go-*/src/go/types'))
    commands = {
        'lib_tls': [program(0), 'spin'],
        'function': ['/usr/bin/python3', '-I', '-S', '-c', 'while True: pass'],
        'goroutine': [GOFMT, '-l', str(go_sources)],
    }

    print(f'\n{"# ms to":<11} first process  next process')
    for name, command in commands.items():
        subprocess.run(['cat', command[0]], stdout=subprocess.DEVNULL, check=True)
        with recording('-F2000', *(variable_of(1) if name == 'lib_tls' else ['--user-data=auto'])):
            pids = [run_for_a_while(command) for _ in range(2)]
        print(f'{name:<11}', *(f'{msecs_to_values(pid, name):13.1f}' for pid in pids))


def storm() -> None:
    def churn(options: list[str]) -> tuple[Cost, int]:
        with recording('-F2000', *options) as cost:
            with subprocess.Popen(['sh', '-c', f'for i in $(seq {STORM}); do "$0"; done',
                                   program(1)]):
                time.sleep(0.1)
                pid = run_for_a_while([program(0), 'spin'])
        return cost, pid

    plain, _ = churn([])
    cost, pid = churn(['-v', *variable_of(2)])
    rescans = cost.log.count('looking at all processes') - 1
    print(f'\nIn a storm of {STORM} processes: {1000 * (cost.msecs - plain.msecs) / STORM:.0f} us'
          f' for each, {rescans} rescans, {msecs_to_values(pid, "lib_tls"):.1f} ms to lib_tls')


def main() -> None:
    os.chdir(tempfile.mkdtemp())
    for number in range(MOST_PROGRAMS):
        os.mkdir(f'program{number}')
        for name in 'actor-linked', 'libactor.so':
            shutil.copy(PROGRAMS / name, f'program{number}')
    scale()
    latency()
    storm()


if __name__ == '__main__':
    main()
