# SPDX-License-Identifier: GPL-2.0
"""Writing a series: from a git tree, or anew with today's plain files."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from patchset import BASES, TOP, Error, Series, git, mirror, plain_path

# The other series refer to this one's patches where those need no change.
PRIMARY = '7.3'
COVER = '0000-cover-letter.txt'


def slug(patch: Path) -> str:
    """A patch's file name without its place in the series."""
    return patch.name.split('-', 1)[1]


def essence(patch: Path) -> list[str]:
    """A patch's changelog and changes, without positions or context."""
    message, diff = patch.read_text(errors='replace').split('\n---\n', 1)
    return [message.split('\n\n', 1)[1],
            *re.findall(r'^[-+].*', diff, re.MULTILINE)]


class WritableSeries(Series):
    def refresh(self, stock: Path) -> None:
        """Put the plain files into the patches that add them."""
        with self.applied_to(stock) as patched:
            stale = self.stale(patched)

        # Go on if none is: a shared patch may have changed the diffstat.
        with self.copy_of(stock) as repo:
            # Or the hunks would be headed by labels, not by their functions.
            mirror(stock / '.gitattributes', repo / '.gitattributes')
            git(repo, 'init')
            git(repo, 'config', 'user.name', 'refresh')
            git(repo, 'config', 'user.email', 'refresh@localhost')
            git(repo, 'add', '-f', '.')
            git(repo, 'commit', '-m', 'base')
            for patch in self.patches:
                git(repo, 'am', patch)
                for name in stale:
                    if self.added[name] == patch:
                        mirror(plain_path(name), repo / name)
                        git(repo, 'commit', '--amend', '--no-edit', name)
            self.export(repo, f'HEAD~{len(self.patches)}')

    def export(self, repo: Path, since: str) -> None:
        """Replace the patches and the plain files with repo's commits."""
        with tempfile.TemporaryDirectory() as scratch:
            git(repo, 'format-patch', '--cover-letter', '--zero-commit',
                '--no-signature', '--no-renames', '--no-thread', '--no-base',
                '--abbrev=12', '--filename-max-length=80', '-o', scratch, f'{since}..HEAD')
            if not os.listdir(scratch):
                raise Error(f'{repo} has no commits since {since}')
            summary, *patches = sorted(Path(scratch).iterdir())
            self.update_cover(summary.read_text(), len(patches))
            shared = self.sharable(repo, since, patches)
            for patch in self.dir.glob('*.patch'):
                patch.unlink()
            for patch in set(patches) - shared.keys():
                mirror(patch, self.dir / patch.name)
            self.write_list([shared.get(patch, self.dir / patch.name)
                             for patch in patches])

        if self.base == PRIMARY:
            self.follow_renumbering()
        for name in Series(self.base).added:
            mirror(repo / name, plain_path(name))
        for name in self.added.keys() - {name for base in BASES
                                         for name in Series(base).added}:
            plain_path(name).unlink(missing_ok=True)
        print(f'Wrote {len(patches)} patches for Linux {self.base}')

    def write_list(self, patches: list[Path]) -> None:
        (self.dir / 'series').write_text(''.join(
            f'{os.path.relpath(patch, self.dir)}\n' for patch in patches))

    def sharable(self, repo: Path, since: str,
                 patches: list[Path]) -> dict[Path, Path]:
        """The primary series' patches that do just what ours do."""
        if self.base == PRIMARY:
            return {}

        theirs = {slug(patch): patch for patch in Series(PRIMARY).patches}
        commits = git(repo, 'rev-list', '--reverse', f'{since}..').split()
        shared = {}
        with tempfile.TemporaryDirectory() as scratch:
            index = Path(scratch, 'index')
            for patch, commit in zip(patches, commits):
                other = theirs.get(slug(patch))
                if not other or essence(other) != essence(patch):
                    continue
                git(repo, 'read-tree', f'{commit}^', index=index)
                with suppress(Error):
                    git(repo, 'apply', '--cached', other, index=index)
                    git(repo, 'diff', '--cached', '--quiet', commit,
                        index=index)
                    shared[patch] = other
        return shared

    def follow_renumbering(self) -> None:
        """Keep the other series' references to our patches."""
        ours = {slug(patch): patch for patch in self.dir.glob('*.patch')}
        for base in set(BASES) - {self.base}:
            listing = TOP / 'patches' / base / 'series'
            lines = listing.read_text().split()
            for i, line in enumerate(lines):
                if line.startswith('../'):
                    new = ours.get(slug(Path(line)))
                    lines[i] = f'../{self.base}/{new.name}' if new else ''
                    if not new:
                        print(f'Linux {base} has lost {line}; port it anew')
            listing.write_text(''.join(f'{line}\n' for line in lines if line))

    def update_cover(self, generated: str, count: int) -> None:
        """Keep the letter's text; renew the shortlog and diffstat after it."""
        cover = self.dir / COVER
        text = cover.read_text().split('\n---\n')[0]
        text = re.sub(r'\[PATCH 0+/\d+\]', f'[PATCH 00/{count}]', text)
        summary = generated.split('*** BLURB HERE ***\n')[1]
        cover.write_text(f'{text}\n---\n{summary.rstrip()}\n')
