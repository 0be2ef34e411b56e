#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""bench_runtimes.py PROGRAMS [PREFIX...]: what each preset adds to a sample, in the guest.

One tracepoint is opened twice, so the time from one of its samples to the other is what
a sample takes. In a guest whose clock counts instructions, that is their number.
"""

import os
import re
import subprocess
import sys
import tempfile
from glob import glob
from pathlib import Path
from statistics import median

SOURCES = Path(__file__).resolve().parent.parent / 'tools/perf/tests/shell/user_data'
TICK = ['-e', 'timer:hrtimer_expire_entry']
NOBODY = ['setpriv', '--reuid=nobody', '--regid=nogroup', '--clear-groups']
PYTHON = ['/usr/bin/python3', '-I', '-S', str(SOURCES / 'preset-stack.py')]
PHP = ['/usr/bin/php', '-n', str(SOURCES / 'preset-php.php')]
RUBY = ['/usr/bin/ruby', '--disable-gems', str(SOURCES / 'preset-ruby.rb')]
SQL = "SELECT count(*) FROM generate_series(1, 300000) i WHERE md5(i::text) > 'a'\n"


def run(*command: str, text: str = '') -> str:
    return subprocess.run(command, input=text, check=True, text=True, errors='replace',
                          capture_output=True).stdout


def measure(event: list[str], options: list[str], command: list[str], wanted: str,
            text: str = '') -> list[tuple[int, int]]:
    """Return the instructions and bytes of each pair of samples with the wanted text."""
    run('perf', 'record', '-o', 'data', '--no-buildid', '--no-bpf-event', '-T', '-c', '1',
        *event, *event, *options, '--', *command, text=text)
    dump = run('perf', 'report', '-D', '-i', 'data')
    sizes = re.findall(r'\[(0x\w+)\]: PERF_RECORD_SAMPLE', dump)
    lines = run('perf', 'script', '-i', 'data', '--ns', '-F',
                'time,udata' if options else 'time').splitlines()
    times = [int(line.split(':')[0].replace('.', '')) for line in lines]
    return [(times[i + 1] - times[i], int(sizes[i], 16))
            for i in range(0, len(lines) - 1, 2) if wanted in lines[i] and wanted in lines[i + 1]]


def row(title: str, pairs: list[tuple[int, int]], plain: list[tuple[int, int]]) -> None:
    if not pairs:
        print(f'{title:42} no pair of samples')
        return

    cost, size = (median(pair[i] for pair in pairs) - median(pair[i] for pair in plain)
                  for i in range(2))
    print(f'{title:42} {cost:8.0f} {size:6.0f} {len(pairs):8}')


def interpreter(name: str, command: list[str], ticks: list[tuple[int, int]],
                title: str = '') -> None:
    stack = ['--user-data', f'{name}:stack']
    row(name + title, measure(TICK, ['--user-data', name], [*command, 'split'], 'heavy'), ticks)
    row(f'{name}:stack{title}', measure(TICK, stack, [*command, 'split'], 'heavy'), ticks)


def main() -> None:
    programs, *prefixes = sys.argv[1:]
    os.chdir(tempfile.mkdtemp())
    os.chmod('.', 0o777)
    ticks = measure(TICK, [], [*PHP, 'split'], '')

    print(f'{"# preset":42} {"instr.":>8} {"bytes":>6} {"samples":>8}')
    for name, command in ('python', PYTHON), ('php', PHP), ('ruby', RUBY):
        interpreter(name, command, ticks)

    row('go, with 4 labels', measure(TICK, ['--user-data', 'go'],
                                     [f'{programs}/preset-go', 'split'], '/search'), ticks)
    row('java', measure(TICK, ['--user-data', 'java'],
                        ['/usr/bin/java', '-cp', programs, 'Preset'], 'worker'), ticks)

    postgres = sorted(glob('/usr/lib/postgresql/*/bin/postgres'))[-1]
    run(*NOBODY, postgres.removesuffix('postgres') + 'initdb', '-D', 'db', '--no-sync')
    row(f'postgres, a statement of {len(SQL)} bytes',
        measure(TICK, ['--user-data', 'postgres', '--user-data-exe', postgres],
                [*NOBODY, postgres, '--single', '-D', 'db', '-F', 'postgres'], 'SELECT', SQL),
        ticks)

    for prefix in prefixes:
        if os.path.exists(f'{prefix}/bin/python3'):
            version = run(f'{prefix}/bin/python3', '--version').split()[1]
            interpreter('python', [f'{prefix}/bin/python3', *PYTHON[1:]], ticks, f' ({version})')
        if os.path.exists(f'{prefix}/lib/node_modules/dd-trace'):
            row('otel, Node.js', measure(TICK, ['--user-data', 'otel'], [
                str(SOURCES / 'preset-node.sh'), f'{prefix}/bin/node'], 'Event Loop'), ticks)


if __name__ == '__main__':
    main()
