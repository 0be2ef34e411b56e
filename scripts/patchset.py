# SPDX-License-Identifier: GPL-2.0
"""Read a series of patches, and apply it to a kernel tree.

Each file that the series adds is also kept in this repository as an ordinary
file, which these scripts call its plain file.
"""

import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
SELFTESTS = 'tools/testing/selftests/perf_events/'
PLAIN_DIRS = ('kernel', 'tools', 'selftests', 'Documentation')
BASES = sorted(path.parent.name for path in TOP.glob('patches/*/series'))
# The series of the other bases list this base's patches wherever they can.
PRIMARY = '7.3'
# A folder that has this file is a posting.
COVER = '0000-cover-letter.txt'
# These are fixes that later point releases already have. The Needed-if line of
# each names a file, and a line that the file has only without the fix.
BACKPORTS = sorted(TOP.glob('patches/backports/*.patch'))
NEEDED_IF = re.compile(r'^Needed-if: (\S+) (.+)$', re.MULTILINE)
UAPI = 'include/uapi/linux/perf_event.h'
# A patch that touches one of these paths belongs to perf or to the library.
TOOLS = ('tools/perf/', 'tools/lib/', 'tools/include/', 'tools/build/', 'tools/Makefile')
# This repository's own manual and the files that editors leave are in no patch.
NOT_IN_SERIES = ('.md', '.png', '.pyc', '~', '.swp')
# In a tree that the rig builds, this file lists the files that the series touches.
MANIFEST = '.series-files'
# The lines around a change are often not the same on another base, so git may
# have to make do with fewer of them to apply a shared patch there. To show that
# each change has still landed in the right place, the base's file PATCH_IDS has
# the "git patch-id" that the result must have. That hash covers the changed lines
# and the three lines on either side, but not the line numbers.
LESS_CONTEXT = '-C1'
PATCH_IDS = 'patch-ids'


class Error(Exception):
    """A failure to show to the user as it is."""


def git(where: Path, *args: str | Path, index: Path | None = None, stdin: str = '') -> str:
    # Without the ceiling, git would take a plain directory for a part of any
    # repository that it is in.
    env = dict(os.environ, GIT_CEILING_DIRECTORIES=str(where.parent))
    if index:
        env['GIT_INDEX_FILE'] = str(index)
    done = subprocess.run(['git', '-C', where, *args], env=env,
                          input=os.fsencode(stdin), capture_output=True)
    if done.returncode:
        raise Error(os.fsdecode(done.stderr.strip() or done.stdout.strip()))
    return os.fsdecode(done.stdout)


def read(path: Path) -> str:
    """Return a file's text, keeping its line ends and any bytes that are not UTF-8."""
    return os.fsdecode(path.read_bytes())


def slug(patch: Path) -> str:
    """Return a patch's file name without its number."""
    return patch.name.split('-', 1)[1]


def changes(patch: Path) -> dict[str, str]:
    """Map each file that a patch touches to "new file", "deleted file" or ""."""
    return dict(re.findall(r'^diff --git a/\S+ b/(\S+)\n(new file|deleted file)?',
                           read(patch), re.MULTILINE))


def is_for_kernel(patch: Path) -> bool:
    return not any(name.startswith(TOOLS) for name in changes(patch))


def patch_id(repo: Path, diff: str) -> str:
    return git(repo, 'patch-id', '--stable', stdin=diff).partition(' ')[0]


def plain_path(name: str) -> Path:
    """Return the plain file of a file that the series adds to the kernel tree."""
    if name.startswith(SELFTESTS):
        return TOP / 'selftests' / name.removeprefix(SELFTESTS)
    if name.startswith(('arch/', 'include/')):
        return TOP / 'kernel' / name
    if name.split('/')[0] not in PLAIN_DIRS:
        raise Error(f'{name} is outside {", ".join(PLAIN_DIRS)}')
    return TOP / name


def plain_files() -> set[Path]:
    return {path for top in PLAIN_DIRS for path in (TOP / top).rglob('*')
            if path.is_file() and not path.name.endswith(NOT_IN_SERIES)}


def same(one: Path, other: Path) -> bool:
    return (one.is_file() and other.is_file()
            and not (one.stat().st_mode ^ other.stat().st_mode) & stat.S_IXUSR
            and one.read_bytes() == other.read_bytes())


def mirror(source: Path, target: Path) -> None:
    """Copy source to target if they differ. If source is absent, remove target."""
    if not source.exists():
        target.unlink(missing_ok=True)
    elif not same(source, target):
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(target.name + '.partial')
        try:
            shutil.copy(source, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def base_of(tree: Path, name: str) -> str:
    if not (tree / 'Makefile').is_file() or not (tree / UAPI).is_file():
        raise Error(f'{name} is not a Linux source tree')

    version = '.'.join(re.findall(r'^(?:VERSION|PATCHLEVEL) *= *(\d+)',
                                  (tree / 'Makefile').read_text(), re.M))
    if version not in BASES:
        raise Error(f'{name} is Linux {version}, which is not supported: '
                    f'there is a series for {" and ".join(BASES)}')
    return version


def backports_for(tree: Path) -> list[Path]:
    return [patch for patch in BACKPORTS
            for name, line in NEEDED_IF.findall(patch.read_text())
            if line in (tree / name).read_text(errors='replace')]


def is_patched(header: Path) -> bool:
    return header.is_file() and 'PERF_SAMPLE_USER_DATA' in header.read_text()


def check_clean(tree: Path, name: str) -> None:
    if not (tree / '.git').exists():
        return

    for state in ('rebase-apply', 'rebase-merge'):
        where = git(tree, 'rev-parse', '--git-path', state).strip()
        if (tree / where).exists():
            raise Error(f'{name} is in the middle of a git am or rebase; '
                        'finish or abort that first')
    dirty = git(tree, '--no-optional-locks', 'status', '--short', '-uno')
    if dirty:
        raise Error(f'{name} is dirty: commit or stash its uncommitted '
                    f'changes\n{dirty.rstrip()}')


class Series:
    """The patches for one base, or a part of them.

    The part "kernel" is the patches before the first one that touches perf or
    the library, and the part "tools" is the rest.
    """

    def __init__(self, base: str, part: str = '') -> None:
        self.base = base
        self.dir = TOP / 'patches' / base
        patches = [self.dir / name for name in (self.dir / 'series').read_text().split()]
        kernel = list(takewhile(is_for_kernel, patches))
        self.patches = {'': patches, 'kernel': kernel, 'tools': patches[len(kernel):]}[part]
        self.am_options = [] if base == PRIMARY else [LESS_CONTEXT]
        self.touched: set[str] = set()
        self.added: set[str] = set()
        for patch in BACKPORTS + self.patches:
            for name, change in changes(patch).items():
                self.touched.add(name)
                if change == 'new file':
                    self.added.add(name)
                elif change == 'deleted file':
                    self.added.discard(name)

    def patches_for(self, tree: Path) -> list[Path]:
        """Return the backports that the tree lacks, and then the series."""
        return backports_for(tree) + self.patches

    @contextmanager
    def copy_of(self, tree: Path) -> Iterator[Path]:
        """Make a scratch copy of the files of the tree that the series touches."""
        with tempfile.TemporaryDirectory() as scratch:
            for name in self.touched:
                mirror(tree / name, Path(scratch, name))
            yield Path(scratch)

    def apply_patch(self, patch: Path, scratch: Path) -> None:
        try:
            git(scratch, 'apply', '--whitespace=nowarn', patch)
            return
        except Error:
            if self.base == PRIMARY:
                raise

        existing = sorted(changes(patch).keys() - self.added)
        git(scratch, 'init')
        git(scratch, 'add', '-f', '--', *existing)
        git(scratch, 'apply', '--whitespace=nowarn', LESS_CONTEXT, patch)
        found = patch_id(scratch, git(scratch, 'diff-files', '-p', '--', *existing))
        if f'{found} {slug(patch)}\n' not in (self.dir / PATCH_IDS).read_text():
            raise Error(f'the patch, or the code around its changes in {", ".join(existing)}, '
                        f'is not what patches/{self.base}/{PATCH_IDS} was made for')

    @contextmanager
    def applied_to(self, tree: Path) -> Iterator[Path]:
        """Make a scratch copy as copy_of() does, with the series applied."""
        with self.copy_of(tree) as scratch:
            for patch in self.patches_for(tree):
                try:
                    self.apply_patch(patch, scratch)
                except Error as cause:
                    raise Error(f'{patch.name} does not apply to {tree}, '
                                f'which is unchanged:\n{cause}') from None
            yield scratch

    def stale(self, patched: Path) -> list[str]:
        """List the added files whose text in the patches differs from their plain files."""
        expected = {plain_path(name) for base in BASES
                    for name in Series(base).added}
        for path in sorted(expected ^ plain_files()):
            why = 'is missing' if path in expected else 'is in no patch'
            raise Error(f'{path.relative_to(TOP)} {why}; to add or remove a '
                        'file, see Documentation/development.md')
        return [name for name in sorted(self.added)
                if not same(patched / name, plain_path(name))]

    def check_drift(self, patched: Path) -> None:
        stale = self.stale(patched)
        if stale:
            raise Error('the patches are out of date for '
                        f'{", ".join(stale)}; run "make patches"')

    def check_tree(self, tree: Path, name: str) -> None:
        base = base_of(tree, name)
        if base != self.base:
            raise Error(f'{name} is Linux {base}; add BASE={base}')
        if is_patched(tree / UAPI):
            raise Error(f'{name} is already patched')
        check_clean(tree, name)

    def sync(self, stock: Path, tree: Path) -> None:
        """Update the tree that the rig builds. Files that do not change keep their times."""
        manifest = tree / MANIFEST
        before = manifest.read_text().split() if manifest.exists() else []
        with self.applied_to(stock) as patched:
            for name in set(before) - self.touched:
                mirror(stock / name, tree / name)
            manifest.write_text('\n'.join(sorted(self.touched)))
            for name in self.touched:
                mirror(plain_path(name) if name in self.added
                       else patched / name, tree / name)

    def apply(self, tree: Path) -> None:
        """Apply all of the patches to the user's tree, or leave it as it was."""
        check_clean(tree, str(tree))
        count = len(self.patches_for(tree))
        with self.applied_to(tree) as patched:
            self.check_drift(patched)
            if (tree / '.git').exists():
                self.commit_to(tree)
            else:
                self.copy_to(tree, patched)
        print(f'Applied {count} patches to {tree}')

    def commit_to(self, tree: Path) -> None:
        # This fails, before anything has changed, if git has no name to commit under.
        git(tree, 'var', 'GIT_COMMITTER_IDENT')
        head = git(tree, 'rev-parse', 'HEAD').strip()
        try:
            git(tree, 'am', *self.am_options, *self.patches_for(tree))
        except BaseException:
            subprocess.run(['git', '-C', tree, 'am', '--quit'],
                           capture_output=True)
            # The tree was clean, so this loses nothing of the user's.
            git(tree, 'reset', '--hard', head)
            for name in self.added:
                (tree / name).unlink(missing_ok=True)
            raise

    def copy_to(self, tree: Path, patched: Path) -> None:
        new_dirs = {parent for name in self.added
                    for parent in (tree / name).parents if not parent.exists()}
        with self.copy_of(tree) as backup:
            try:
                for name in sorted(self.touched):
                    mirror(patched / name, tree / name)
            except BaseException:
                for name in self.touched:
                    if (tree / name).exists():
                        mirror(backup / name, tree / name)
                for path in new_dirs:
                    shutil.rmtree(path, ignore_errors=True)
                raise


def missing_part(tree: Path, only: str) -> Series:
    """Return the patches that "make apply" has yet to apply to a tree."""
    base = base_of(tree, str(tree))
    if not is_patched(tree / UAPI):
        return Series(base, only)
    if is_patched(tree / 'tools' / UAPI):
        raise Error(f'{tree} is already patched')
    if only:
        raise Error(f"{tree} already has the kernel's patches; "
                    'to add the library and perf, leave out ONLY')

    for name in sorted(Series(base, 'kernel').added):
        if not same(tree / name, plain_path(name)):
            raise Error(f"{tree} has the kernel's patches, but its {name} is not that of "
                        'this release; start again from an unpatched tree')
    return Series(base, 'tools')
