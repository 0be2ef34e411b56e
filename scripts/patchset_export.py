# SPDX-License-Identifier: GPL-2.0
"""Write a series, either from the commits of a git tree or with edited plain files."""

import os
import re
import tempfile
from pathlib import Path

from history import History, history_of
from patchset import (BACKPORTS, BASES, COVER, LESS_CONTEXT, PATCH_IDS, PRIMARY, TOP, Error,
                      Series, changes, git, mirror, plain_path, read, slug)

ATTRIBUTES = """\
# "make patches" writes this file. The diffs in these patches only repeat plain files.
"""


def changelog(patch: Path) -> str:
    """Return a patch's message, without its mail headers."""
    return read(patch).split('\n---\n', 1)[0].partition('\n\n')[2]


def diff_of(patch: Path) -> str:
    return read(patch).partition('\ndiff --git ')[2]


def format_patches(repo: Path, commits: list[str], where: Path) -> list[Path]:
    """Write consecutive commits as one posting. The first file is its summary."""
    git(repo, 'format-patch', '--cover-letter', '--zero-commit',
        '--no-signature', '--no-renames', '--no-thread', '--no-base',
        '--abbrev=12', '--filename-max-length=80', '-o', where,
        f'{commits[0]}^..{commits[-1]}')
    return sorted(where.iterdir())


def update_cover(cover: Path, generated: str) -> None:
    """Renew the count, shortlog and diffstat of a cover letter, and keep its text."""
    count = re.compile(r'\[PATCH 0+/\d+\]')
    text = cover.read_text().split('\n---\n')[0]
    text = count.sub(count.findall(generated)[0], text)
    summary = generated.split('*** BLURB HERE ***\n')[1]
    cover.write_text(f'{text}\n---\n{summary.rstrip()}\n')


def gives_same_tree(patch: Path, repo: Path, commit: str) -> bool:
    """Tell whether a patch for another base makes the same change as a commit.

    Of the places where a hunk fits, git takes the one nearest to the hunk's line
    number, which means little on another base. So the patch has to give the right
    result both when git searches from the start of each file and from its end.
    """
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch, 'index')
        for line in (1, 9999999):
            moved = re.sub(r'^(@@ -\S+ \+)[1-9]\d*', rf'\g<1>{line}', read(patch), flags=re.M)
            git(repo, 'read-tree', f'{commit}^', index=index)
            try:
                git(repo, 'apply', '--cached', '--whitespace=nowarn', LESS_CONTEXT,
                    index=index, stdin=moved)
                git(repo, 'diff', '--cached', '--quiet', commit, index=index)
            except Error:
                return False
    return True


class WritableSeries(Series):
    def edited(self, stock: Path, repo: Path) -> History:
        """Commit the series in an empty directory, with the edits of the plain files."""
        with self.applied_to(stock) as patched:
            stale = self.stale(patched)
        history = history_of(self, stock, repo)
        return history.with_files({name: plain_path(name) for name in stale})

    def export(self, repo: Path, since: str) -> History:
        """Replace the patches and the plain files with the commits of a git tree."""
        commits = git(repo, 'rev-list', '--reverse', f'{since}..').split()
        # The backports that 'make apply' has put first are no part of the series.
        backported = tuple(Path(slug(patch)).stem for patch in BACKPORTS)
        while commits and git(repo, 'log', '-1', '--format=%f',
                              commits[0]).startswith(backported):
            del commits[0]
        if not commits:
            raise Error(f'{repo} has no commits since {since}')

        with tempfile.TemporaryDirectory() as scratch:
            _, *patches = format_patches(repo, commits, Path(scratch, 'all'))
            shared = self.sharable(repo, commits, patches)
            postings: dict[Path, list[str]] = {}
            for commit, folder in zip(commits, self.folders_for(patches)):
                postings.setdefault(folder, []).append(commit)
            written = {folder: format_patches(repo, part, Path(scratch, folder.name))
                       for folder, part in postings.items()}

            for patch in self.dir.rglob('*.patch'):
                patch.unlink()
            listing = []
            for folder, (summary, *patches) in written.items():
                update_cover(folder / COVER, summary.read_text())
                for commit, patch in zip(postings[folder], patches):
                    listing.append(shared.get(commit, folder / patch.name))
                    if commit not in shared:
                        mirror(patch, folder / patch.name)
            self.write_list(listing)

        if self.base == PRIMARY:
            self.follow_renumbering()
        new = WritableSeries(self.base)
        new.mark_generated()
        history = History(repo, f'{commits[0]}^')
        if self.base != PRIMARY:
            (self.dir / PATCH_IDS).write_text(history.patch_ids(new))
        for name in new.added:
            mirror(repo / name, plain_path(name))
        for name in self.added - {name for base in BASES for name in Series(base).added}:
            plain_path(name).unlink(missing_ok=True)
        print(f'Wrote {len(commits)} patches for Linux {self.base}')
        return history

    def mark_generated(self) -> None:
        """Keep the patches that touch only added files out of this repository's diffs."""
        (self.dir / '.gitattributes').write_text(ATTRIBUTES + ''.join(
            f'{patch.relative_to(self.dir)} generated\n'
            for patch in sorted(self.dir.rglob('*.patch')) if changes(patch).keys() <= self.added))

    def folders_for(self, patches: list[Path]) -> list[Path]:
        """Keep each patch in its posting. A new patch joins the patch before it."""
        postings = sorted(cover.parent for cover in self.dir.rglob(COVER))
        if not postings:
            raise Error(f'{self.dir} has no {COVER}')
        known = {slug(patch): folder for folder in postings
                 for patch in folder.glob('*.patch')}
        folders, folder = [], postings[0]
        for patch in patches:
            folder = max(folder, known.get(slug(patch), folder))
            folders.append(folder)
        return folders

    def write_list(self, patches: list[Path]) -> None:
        (self.dir / 'series').write_text(''.join(
            f'{os.path.relpath(patch, self.dir)}\n' for patch in patches))

    def sharable(self, repo: Path, commits: list[str],
                 patches: list[Path]) -> dict[str, Path]:
        """Find the commits for which a patch of the primary base can stand."""
        if self.base == PRIMARY:
            return {}

        theirs = {slug(patch): patch for patch in Series(PRIMARY).patches}
        return {commit: other for patch, commit in zip(patches, commits)
                if (other := theirs.get(slug(patch))) and changelog(other) == changelog(patch)
                and (diff_of(other) == diff_of(patch) or gives_same_tree(other, repo, commit))}

    def follow_renumbering(self) -> None:
        """Correct the names by which the other bases list this base's patches."""
        ours = {slug(patch): patch for patch in self.dir.rglob('*.patch')}
        for base in set(BASES) - {self.base}:
            listing = TOP / 'patches' / base / 'series'
            lines = listing.read_text().split()
            for i, line in enumerate(lines):
                if line.startswith('../'):
                    new = ours.get(slug(Path(line)))
                    lines[i] = os.path.relpath(new, listing.parent) if new else ''
                    if not new:
                        print(f'Linux {base} has lost {line}; port it anew')
            listing.write_text(''.join(f'{line}\n' for line in lines if line))
