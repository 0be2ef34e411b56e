# SPDX-License-Identifier: GPL-2.0
"""The variables, the guest, and the verdict on a run."""

from pathlib import Path

from rig import SETTINGS, STOCK, TOP, Case, make, run


class Variables(Case):
    def test_paths(self):
        lines = make('paths', *SETTINGS).stdout.splitlines()
        paths = dict(line.split('=', 1) for line in lines)
        self.assertEqual(list(paths), ['kernel', 'perf', 'tree'])
        self.assertTrue(all(path[0] == '/' for path in paths.values()))
        self.assertTrue(Path(paths['kernel']).is_file())

    def test_as_people_type_them(self):
        self.assertEqual(
            make('paths', 'ARCH= AArch64 ', 'PROFILE=Debug', 'BASE=6.12 ',
                 KERNEL_SRC='').stdout,
            make('paths', 'ARCH=arm64', 'PROFILE=debug', 'BASE=6.12',
                 KERNEL_SRC='').stdout)

    def test_pmu_as_people_type_it(self):
        def options(**settings):
            return run('bash', '-c', 'source "$0/scripts/lib.sh"; pmu_cpu', TOP, **settings).stdout

        clean = options(PMU='icelake-nobaseline', SKID='8-16', SEED='17')
        self.assertIn('model=126,x-pmu-baseline=off,x-pmu-min-skid=8,x-pmu-max-skid=16,'
                      'x-pmu-seed=17', clean)
        self.assertEqual(options(PMU=' Ice Lake_no-baseline', SKID='08 - 0x10', SEED='0X11'), clean)
        self.assertIn('min-skid=0,x-pmu-max-skid=0', options(PMU='SkyLake', SKID='0'))

    def test_mistakes(self):
        for args, cause in ((('paths', 'BASE=5.10'), 'not supported'),
                            (('paths', 'ARCH=mips'), 'not supported'),
                            (('paths', 'PROFILE=slow'), 'unknown'),
                            (('paths', 'BUILD_DIR=/a b'), 'without spaces'),
                            (('paths', 'PMU=zen4'), 'one of: icelake'),
                            (('paths', 'PMU=icelake', 'ARCH=arm64'), 'is for x86_64'),
                            (('paths', 'PMU=icelake', 'ACCEL=kvm'), 'leave out ACCEL'),
                            (('paths', 'SKID=5'), 'needs a model'),
                            (('paths', 'PMU=icelake', 'SKID=-5'), 'or a range'),
                            (('paths', 'PMU=icelake', 'SKID=5-x'), 'not a whole number'),
                            (('paths', 'PMU=icelake', 'SKID=9-5'), 'larger number first'),
                            (('paths', 'PMU=icelake', 'SKID=1000001'), 'more than'),
                            (('test', 'TESTS=pmu'), 'needs a model'),
                            (('test', 'TESTS=all'), 'no group'),
                            (('apply', 'ONLY=kernal'), 'ONLY=kernal is unknown'),
                            (('demo', 'ONLY=kernel'), 'leave it out here'),
                            (('test', 'ONLY=kernel', 'TESTS=perf'), 'with ONLY=kernel there is no'),
                            (('stress', 'SEED=1e3'), 'not a whole number'),
                            (('deb', 'CONFIG=/dev/null/x'), 'cannot be read'),
                            (('run', 'CMD= '), 'give a command')):
            self.assertRefused(make(*args), cause)


class Guest(Case):
    def guest(self, command, timeout=300):
        return run('bash', '-c', 'source "$0/scripts/lib.sh"; guest "$@"', TOP,
                   '--name', 'rig', '--timeout', str(timeout), '--', command,
                   **dict(setting.split('=') for setting in SETTINGS))

    def test_output_status_and_host_files(self):
        file = self.scratch / 'file'
        file.write_text('from the host')
        done = self.guest(f'cat {file}; echo changed >{file}; exit 7')
        self.assertEqual((done.returncode, done.stdout), (7, 'from the host'))
        self.assertEqual(file.read_text(), 'from the host')

    def test_warning_fails_the_run(self):
        done = self.guest('echo "<3>WARNING: planted" >/dev/kmsg')
        self.assertRefused(done, 'kernel reported a problem')

    def test_needs_no_program_after_power_off(self):
        self.assertWorks(self.guest('rm "$(PATH=/usr/bin type -p sleep)"'))

    def test_hang_fails_the_run(self):
        self.assertRefused(self.guest('sleep 100', 2), 'did not finish')


class Report(Case):
    def report(self, **files):
        (self.scratch / 'expected').mkdir(exist_ok=True)
        for name, text in files.items():
            (self.scratch / 'expected' / f'{name}.tap').touch()
            if text is not None:
                (self.scratch / f'{name}.tap').write_text(text)
        return run('python3', TOP / 'scripts/report.py', '--kunit',
                   STOCK / 'tools/testing/kunit/kunit.py', self.scratch)

    def test_skip_is_no_pass(self):
        done = self.report(a='TAP version 13\n1..2\nok 1 x\n'
                             '# SKIP no PMU\nok 2 y # SKIP unknown\n')
        self.assertWorks(done)
        self.assertEqual(done.stdout, 'SKIP a: y: no PMU\n1 skipped\n'
                                      '1 passed, 0 failed\n')

    def test_plan_may_come_last(self):
        start = 'TAP version 13\nok 1 x\n'
        self.assertWorks(self.report(a=start + '1..1\n# exit status 0\n'))
        self.assertRefused(self.report(a=start + '1..2\n'), '1 passed, 1 failed')

    def test_what_is_missing_fails(self):
        start = 'TAP version 13\n'
        done = self.report(cut=start + '1..2\nok 1 x\n', absent=None, empty='',
                           killed=start + '1..1\nok 1 x\n# exit status 139\n')
        self.assertRefused(done, '2 passed, 4 failed')
