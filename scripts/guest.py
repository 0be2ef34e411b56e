#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Run a shell command on a kernel in QEMU, among the host's files.

The exit status is the command's, or 125 if the kernel warned, crashed or hung.
"""

import argparse
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

GUEST_FAILED = 125
MACHINES = {
    'x86_64': ['qemu-system-x86_64'],
    'arm64': ['qemu-system-aarch64', '-machine', 'virt,gic-version=3'],
}
# Without ERMS, a copy does not count as an instruction for each byte. The
# other choices keep emulation fast.
EMULATED_CPUS = {'x86_64': 'max,erms=off', 'arm64': 'cortex-a76'}
# Only this CPU model has MTE. Its other features are slow to emulate.
MTE_CPU = 'max,pauth=off,sve=off,sme=off'
# With a thread for each CPU, one can run on into code that the other has
# patched meanwhile. An x86 kernel then dies of an int3 that is no longer there.
# An arm64 one misses that a static key has changed, and loses events.
EMULATOR = 'tcg,thread=single'
CONSOLES = {'x86_64': 'ttyS0', 'arm64': 'ttyAMA0'}
# ACPI's interrupt routing takes minutes on a debug kernel. virtio uses MSI and does without it.
BOOT_OPTIONS = ('ro root=root rootfstype=9p '
                'rootflags=trans=virtio,cache=loose,msize=512000 '
                'panic=-1 panic_on_warn=1 oops=panic softlockup_panic=1 '
                'hung_task_panic=1 kunit.autorun=0 no_timer_check '
                'hugepagesz=1G hugepages=1 pci=noacpi '
                'irqchip.gicv3_pseudo_nmi=1 syscall.x32=y')
MEMORY_MIB = 3072
READ_ONLY = ',readonly=on,multidevs=remap'
KERNEL_TROUBLE = re.compile(
    r'WARNING:|BUG:|Oops|Kernel panic|Call Trace:|UBSAN:|rcu: INFO')
# The guest shares the host's programs, so it wants the same settings for them.
PASSED_ON = re.compile(r'PATH|HOME|TERM|LANG|LC_\w+|PERF_\w+')


def accelerator(args: argparse.Namespace) -> str:
    choice = os.environ.get('ACCEL', '').strip().lower()
    if choice not in ('', 'kvm', 'tcg'):
        sys.exit(f'error: ACCEL={choice} is unknown; use kvm or tcg')
    if args.icount or args.sysroot or args.pmu:
        return 'tcg'
    # A /dev/kvm on a CPU without VMX or SVM can run only guests that are built for it.
    usable = (os.access('/dev/kvm', os.R_OK | os.W_OK) and
              re.search(r'\b(vmx|svm)\b', Path('/proc/cpuinfo').read_text()))
    return choice or ('kvm' if usable else 'tcg')


def write_job(run: Path, args: argparse.Namespace) -> None:
    env = {name: value for name, value in os.environ.items()
           if PASSED_ON.fullmatch(name)}
    env['SHARE'] = str(args.share)
    if args.arch == 'x86_64':
        env['PERF_NMI_TRIGGER'] = '/dev/guest-nmi'
    host_path = '/usr/bin:/bin' if args.sysroot else env['PATH']
    env['PATH'] = f'{args.path}:{host_path}:/usr/sbin:/sbin'
    lines = [f'export {name}={shlex.quote(value)}'
             for name, value in env.items()]
    if args.interactive:
        size = shutil.get_terminal_size()
        lines.append(f'stty rows {size.lines} cols {size.columns}')
        (run / 'interactive').touch()
    lines += [f'cd {shlex.quote(os.getcwd())} || exit',
              f'exec bash -c {shlex.quote(args.command)}']
    (run / 'job').write_bytes(os.fsencode('\n'.join(lines) + '\n'))
    (run / 'share').write_text(str(args.share))
    shutil.copy(Path(__file__).with_name('guest-init.sh'), run / 'init')


def qemu_command(run: Path, args: argparse.Namespace,
                 sockets: dict[str, int]) -> list[str]:
    def export(tag: str, path: str, options: str = '') -> list[str]:
        return ['-virtfs', f'local,path={path},mount_tag={tag},'
                           f'security_model=none{options}']

    accel = accelerator(args)
    cpu = ('max' if accel == 'kvm' else MTE_CPU if args.mte
           else EMULATED_CPUS[args.arch])
    machine = MACHINES[args.arch]
    if args.pmu:
        machine, cpu = [args.pmu[0]], f'{cpu},{args.pmu[1]}'
    # The kernel puts a parameter that it does not know in init's environment.
    init = f'init={"" if args.sysroot else run}/init run={run}'
    command = machine + [
        '-nodefaults', '-display', 'none', '-no-reboot',
        '-m', str(MEMORY_MIB),
        '-accel', EMULATOR if accel == 'tcg' else accel,
        '-cpu', cpu, '-kernel', args.kernel,
        '-append', f'console={CONSOLES[args.arch]} {BOOT_OPTIONS} {init} '
                   f'{args.append}',
        '-serial', f'file:{run}/console',
        '-device', 'virtio-serial-pci',
        '-chardev', f'file,id=status,path={run}/status']
    command += (['-smp', '1', '-icount', 'shift=0,sleep=off'] if args.icount
                else ['-smp', f'2,sockets={2 if args.numa else 1}'])
    if args.mte:
        command += ['-machine', 'mte=on']
    for node in range(2 if args.numa else 0):
        command += ['-object', f'memory-backend-ram,id=node{node},'
                               f'size={MEMORY_MIB // 2}M',
                    '-numa', f'node,memdev=node{node},cpus={node}']
    command += export('root', args.sysroot or '/', READ_ONLY)
    command += export('share', args.share)
    if args.sysroot:
        command += export('host', '/', READ_ONLY)
    for name, fd in sockets.items():
        command += ['-chardev', f'socket,id={name},fd={fd}']
    for name in ('stdout', 'stderr', 'status', 'nmi'):
        command += ['-device', f'virtserialport,chardev={name},name={name}']
    command += ['-mon', 'monitor,mode=control']
    if args.interactive:
        command += ['-chardev', 'stdio,id=terminal,signal=off',
                    '-device', 'virtconsole,chardev=terminal']
    return command


def forward(source: socket.socket, target: BinaryIO) -> None:
    while data := source.recv(65536):
        # Keep reading when our own reader has left, or the guest would block.
        with suppress(BrokenPipeError):
            target.write(data)
            target.flush()


def inject_nmis(requests: socket.socket, monitor: socket.socket) -> None:
    """Inject an NMI for each byte that the guest writes to $PERF_NMI_TRIGGER."""
    def execute(command: str) -> None:
        monitor.sendall(b'{"execute": "%s"}' % command.encode())
        for reply in replies:
            if b'"return"' in reply or b'"error"' in reply:
                break

    with suppress(ConnectionError), monitor.makefile('rb') as replies:
        execute('qmp_capabilities')
        while requests.recv(1):
            execute('inject-nmi')


def run_qemu(run: Path, args: argparse.Namespace) -> str | None:
    """Return what went wrong with QEMU itself, if anything."""
    with ExitStack() as stack:
        ours, theirs = {}, {}
        for name in ('stdout', 'stderr', 'nmi', 'monitor'):
            ours[name], theirs[name] = socket.socketpair()
        sockets = {name: end.fileno() for name, end in theirs.items()}
        qemu = subprocess.Popen(
            qemu_command(run, args, sockets), pass_fds=list(sockets.values()),
            stdin=None if args.interactive else subprocess.DEVNULL,
            stderr=stack.enter_context((run / 'qemu').open('w')))
        for end in theirs.values():
            end.close()

        for thread in (
                threading.Thread(target=forward,
                                 args=(ours['stdout'], sys.stdout.buffer)),
                threading.Thread(target=forward,
                                 args=(ours['stderr'], sys.stderr.buffer)),
                threading.Thread(target=inject_nmis,
                                 args=(ours['nmi'], ours['monitor']))):
            thread.start()
            stack.callback(thread.join)
        stack.callback(qemu.wait)
        stack.callback(qemu.terminate)

        try:
            if qemu.wait(args.timeout):
                return f'QEMU failed: {(run / "qemu").read_text().strip()}'
        except subprocess.TimeoutExpired:
            return f'the guest did not finish within {args.timeout} s'
    return None


def verdict(run: Path, log: Path, problem: str | None) -> int:
    lines = []
    if (run / 'console').exists():
        shutil.copy(run / 'console', log)
        lines = log.read_text(errors='replace').splitlines()

    excerpt = lines[-10:]
    for number, line in enumerate(lines):
        if KERNEL_TROUBLE.search(line):
            problem = 'the guest kernel reported a problem'
            excerpt = lines[max(number - 3, 0):number + 30]
            break

    if not problem:
        status = (run / 'status').read_text().strip()
        if status:
            return int(status)
        problem = 'the guest stopped without a result'

    print(*excerpt, f'error: {problem}; the console log is {log}',
          sep='\n', file=sys.stderr)
    return GUEST_FAILED


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--arch', required=True, choices=MACHINES)
    parser.add_argument('--kernel', required=True)
    parser.add_argument('--sysroot', help="programs to put over the host's, "
                        'with guest-init.sh as /init')
    parser.add_argument('--path', required=True, help='the start of PATH')
    parser.add_argument('--icount', action='store_true',
                        help='one CPU, on which a nanosecond is an instruction')
    parser.add_argument('--numa', action='store_true',
                        help='two nodes, with a CPU each')
    parser.add_argument('--mte', action='store_true',
                        help='an arm64 CPU with memory tagging')
    parser.add_argument('--pmu', nargs=2, metavar=('QEMU', 'CPU_OPTIONS'),
                        help='an x86 CPU with a model of a PMU')
    parser.add_argument('--share', required=True, type=Path,
                        help='the one directory that the guest can write to')
    parser.add_argument('--logs', required=True, type=Path)
    parser.add_argument('--name', default='guest', help='of the console log')
    parser.add_argument('--append', default='', help='kernel parameters')
    parser.add_argument('--timeout', type=int, help='in seconds')
    parser.add_argument('--interactive', action='store_true')
    parser.add_argument('command')
    args = parser.parse_args()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    args.share.mkdir(parents=True, exist_ok=True)
    args.logs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix='run-', dir=args.logs) as name:
        run = Path(name)
        write_job(run, args)
        try:
            problem = run_qemu(run, args)
        except KeyboardInterrupt:
            return 130
        return verdict(run, args.logs / f'{args.name}-console.log', problem)


if __name__ == '__main__':
    sys.exit(main())
