#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""bench_waits.py PROGRAMS: what recording waits adds to a game of ping-pong, in the guest.

Each program times its own game. In a guest that has one CPU and whose clock counts
instructions, that time is all that the machine has done meanwhile, including perf's work.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / 'tools/perf/tests/shell/user_data'
ROUNDS = 50000
BPF = ['user-data-bench-offcputime']
RECORD = ['perf', 'record', '-q', '-o', 'data', '--no-bpf-event']


def per_switch(command: list[str]) -> float:
    return int(subprocess.check_output([*command, str(ROUNDS)])) / ROUNDS / 2


def attached(options: list[str]) -> float:
    """The two processes then have separate events, which the kernel has to switch."""
    with subprocess.Popen(['./ping-pong', str(ROUNDS), 'wait'], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as game:
        assert game.stdin and game.stdout
        game.stdout.readline()
        subprocess.run([*RECORD, *options, '-g', '--user-data', 'request', '-p', str(game.pid),
                        '--', 'sh', '-c', 'echo; exec sleep 600'], stdout=game.stdin)
        return int(game.stdout.readline()) / ROUNDS / 2


def row(name: str, cost: float, alone: float) -> None:
    print(f'  {name:50} {cost:7.0f} {cost - alone:7.0f} {cost / alone:6.2f}')


def table(title: str, game: list[str], options: list[str]) -> float:
    alone = per_switch(game)
    print(f'{title:52} {alone:7.0f}')
    for name, recorder in (
            ('BPF in the manner of offcputime', BPF),
            ('perf record --off-cpu', [*RECORD, '--off-cpu', *options, '--']),
            ('perf record --off-cpu -a', [*RECORD, '--off-cpu', '-a', *options, '--']),
            ('perf record --off-cpu -F 99', [*RECORD, '--off-cpu', '-F', '99', *options, '--']),
            ('perf record -e cpu-clock, without waits',
             [*RECORD, '-e', 'cpu-clock', *options, '--'])):
        row(name, per_switch([*recorder, *game]), alone)
    return alone


def main() -> None:
    os.chdir(tempfile.mkdtemp())
    shutil.copy(f'{sys.argv[1]}/ping-pong', '.')
    print(f'{"# for each switch":52} {"instr.":>7} {"added":>7} {"times":>6}')
    alone = table('C, with a thread-local and -g', ['./ping-pong'],
                  ['-g', '--user-data', 'request'])
    for options in ['--off-cpu'], ['--off-cpu', '-e', 'dummy'], ['-e', 'cpu-clock']:
        row(f'perf record {" ".join(options)} -p PID', attached(options), alone)
    table('Python, 60 calls deep, with python:stack',
          ['/usr/bin/python3', '-I', '-S', str(SOURCES / 'ping-pong.py')],
          ['--user-data', 'python:stack'])


if __name__ == '__main__':
    main()
