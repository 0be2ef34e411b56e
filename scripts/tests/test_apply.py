# SPDX-License-Identifier: GPL-2.0
"""make apply with the real series, on a tree of just the files that it touches."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

from rig import BASE, STOCK, TOP, Case, make, run
from patchset import BACKPORTS, NEEDED_IF, PATCH_IDS, PRIMARY, TOOLS, Series, mirror, plain_path

SCRATCH = tempfile.TemporaryDirectory()


@cache
def refreshed():
    """An edit that is not in the patches yet is for 'make lint' to report, not for these tests."""
    if not run('python3', TOP / 'scripts/series.py', 'check-drift', STOCK).returncode:
        return TOP
    top = shutil.copytree(TOP, Path(SCRATCH.name, 'clone'), ignore=shutil.ignore_patterns('.git'))
    run('python3', top / 'scripts/series.py', 'refresh', STOCK)
    return top


class Trees(Case):
    def setUp(self):
        super().setUp()
        self.series = Series(BASE)
        self.tree = self.scratch / 'my linux'
        for name in self.series.touched | {'Makefile'}:
            mirror(STOCK / name, self.tree / name)

    def git(self, *args):
        done = run('git', '-C', self.tree, *args)
        self.assertWorks(done)
        return done.stdout

    def use_git(self):
        self.git('init')
        self.git('add', '-f', '.')
        self.git('commit', '-m', 'base')

    def contents(self):
        return {path: path.read_bytes() for path in self.tree.rglob('*')
                if path.is_file() and '.git' not in path.parts}

    def apply(self, *args):
        return make('apply', f'KERNEL_SRC={self.tree}', *args, top=refreshed())

    def assertPatched(self):
        for name in self.series.added:
            self.assertEqual((self.tree / name).read_bytes(),
                             plain_path(name).read_bytes())

    def assertUntouched(self, cause, *args):
        before = self.contents()
        self.assertRefused(self.apply(*args), cause)
        self.assertEqual(self.contents(), before)

    def test_plain_directory(self):
        self.assertWorks(self.apply())
        self.assertPatched()
        self.assertUntouched('already patched')

    def test_git_tree_gets_a_commit_for_each_patch(self):
        self.use_git()
        self.assertWorks(self.apply())
        self.assertPatched()
        self.assertEqual(int(self.git('rev-list', '--count', 'HEAD')),
                         len(self.series.patches_for(STOCK)) + 1)
        self.assertEqual(self.git('status', '--short'), '')

    def test_only_kernel_and_then_the_rest(self):
        def outside_perf(files):
            return {path: text for path, text in files.items() if not
                    str(path.relative_to(self.tree)).startswith((*TOOLS, 'MAINTAINERS'))}

        stock = self.contents()
        self.assertWorks(self.apply('ONLY= Kernel '))
        kernel = self.contents()
        changed = {path: text for path, text in kernel.items() if text != stock.get(path)}
        self.assertEqual(changed.keys() - {self.tree / 'MAINTAINERS'}, outside_perf(changed).keys())
        self.assertIn(self.tree / 'Documentation/userspace-api/perf_user_data.rst', changed)
        self.assertUntouched("already has the kernel's patches", 'ONLY=kernel')

        self.assertWorks(self.apply())
        self.assertPatched()
        self.assertEqual(outside_perf(self.contents()), outside_perf(kernel))
        self.assertUntouched('already patched', 'ONLY=kernel')

    def test_only_kernel_in_a_git_tree_without_perf(self):
        shutil.rmtree(self.tree / 'tools/perf')
        self.use_git()
        self.assertWorks(self.apply('ONLY=kernel'))
        self.assertEqual(int(self.git('rev-list', '--count', 'HEAD')),
                         len(Series(BASE, 'kernel').patches_for(STOCK)) + 1)
        self.assertUntouched('does not apply')

    def test_rest_does_not_go_onto_the_kernel_of_another_release(self):
        self.assertWorks(self.apply('ONLY=kernel'))
        (self.tree / 'Documentation/userspace-api/perf_user_data.rst').write_text('older')
        self.assertUntouched('is not that of this release')

    def test_each_backport_says_which_trees_need_it(self):
        self.assertEqual([len(NEEDED_IF.findall(patch.read_text())) for patch in BACKPORTS],
                         [1] * len(BACKPORTS))

    def test_dirty_tree(self):
        self.use_git()
        with (self.tree / 'kernel/events/core.c').open('a') as core:
            core.write('/* mine */\n')
        self.assertUntouched('dirty')

    def test_unsupported_version(self):
        (self.tree / 'Makefile').write_text('VERSION = 5\nPATCHLEVEL = 10\n')
        self.assertUntouched('Linux 5.10, which is not supported')

    def test_not_a_kernel(self):
        (self.tree / 'Makefile').unlink()
        self.assertUntouched('not a Linux source tree')

    def test_late_patch_does_not_apply_and_then_does(self):
        name = 'tools/testing/selftests/perf_events/Makefile'
        (self.tree / name).write_text('all:\n')
        self.use_git()
        self.assertUntouched('does not apply')
        self.assertEqual(int(self.git('rev-list', '--count', 'HEAD')), 1)

        mirror(STOCK / name, self.tree / name)
        self.git('commit', '-am', 'mend')
        self.assertWorks(self.apply())

    def test_by_hand(self):
        """These are the commands of Documentation/install.md."""
        folder = refreshed() / 'patches' / BASE
        self.use_git()
        self.git('tag', 'base')
        self.assertWorks(run('bash', '-c', 'cd "$0" && git -C "$@" $(sed "s|^|$PWD/|" series)',
                             folder, self.tree, 'am', *['-C1'] * (BASE != PRIMARY)))
        self.assertPatched()
        if BASE != PRIMARY:
            self.assertWorks(run('bash', '-c', """cd "$0" &&
                git log -p --reverse base.. -- $(git diff --name-only --diff-filter=M base) |
                git patch-id --stable | cut -c-40 | diff - <(cut -c-40 "$1")""",
                                 self.tree, folder / PATCH_IDS))

    def test_broken_download_leaves_nothing_behind(self):
        build, tarball = self.scratch / 'build', self.scratch / 'linux.tar.gz'
        run('tar', '-czf', tarball, '-C', self.scratch, self.tree.name)
        whole = tarball.read_bytes()
        command = ('bash', '-c', 'source "$0/scripts/lib.sh"; '
                   'source "$0/scripts/compile.sh"; lock; need_tree', TOP)
        env = dict(BASE=BASE, BUILD_DIR=str(build), KERNEL_SRC=str(tarball))

        tarball.write_bytes(whole[:len(whole) // 2])
        self.assertRefused(run(*command, **env), 'getting the source')
        self.assertEqual(list(build.glob('*/stock')), [])

        tarball.write_bytes(whole)
        self.assertWorks(run(*command, **env))
        self.assertTrue(list(build.glob('*/tree/kernel/events/user_data*.c')))
