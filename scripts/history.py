# SPDX-License-Identifier: GPL-2.0
"""Find out which patch owns each line, and put an edit into the patch that owns it."""

import os
import re
from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from patchset import Error, Series, changes, git, mirror, patch_id, read, slug

# Patches are counted from 0. This number stands for the unpatched tree.
STOCK = -1
HUNK = re.compile(r'^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n((?:[-\\].*\n)*)', re.MULTILINE)


class Removal(NamedTuple):
    patch: int
    name: str
    owner: int
    text: str


def lines_of(path: Path) -> list[str]:
    return re.findall(r'.*\n|.+', read(path))


class History:
    """The commits of a git tree from since to HEAD, which must be checked out."""

    def __init__(self, repo: Path, since: str) -> None:
        self.repo = repo
        self.since = git(repo, 'rev-parse', since).strip()
        self.subjects: list[str] = []
        # For each file, the patches that touch it, and the patch that adds it, if any.
        self.touching: dict[str, list[int]] = defaultdict(list)
        self.created: dict[str, int] = {}
        self.removals: list[Removal] = []
        # For each file, the patch that has added each line, counted from 0.
        self.owners: dict[str, list[int]] = defaultdict(list)

        self.commits = git(repo, 'rev-list', '--reverse', f'{since}..')
        log = git(repo, 'diff-tree', '--stdin', '-p', '-U0', '--minimal', '--format=%x00%s',
                  stdin=self.commits)
        for patch, commit in enumerate(re.split(r'^\0', log, flags=re.MULTILINE)[1:]):
            subject, *diffs = commit.split('\ndiff --git a/')
            self.subjects.append(subject.strip())
            for diff in diffs:
                self.follow(patch, diff + '\n')

        self.lines = {name: lines_of(repo / name) for name in self.touching
                      if (repo / name).is_file()}
        for name, lines in self.lines.items():
            self.owners[name] += [STOCK] * (len(lines) - len(self.owners[name]))

    def follow(self, patch: int, diff: str) -> None:
        name = diff.split(' ', 1)[0]
        self.touching[name].append(patch)
        if diff.split('\n', 2)[1].startswith('new file'):
            self.created[name] = patch

        owners = self.owners[name]
        for old_count, line, new_count, old_text in HUNK.findall(diff):
            removed, added = int(old_count or 1), int(new_count or 1)
            start = int(line) - bool(added)
            owners += [STOCK] * (start + removed - len(owners))
            self.removals += [Removal(patch, name, owner, text[1:]) for owner, text
                              in zip(owners[start:start + removed], old_text.split('\n'))]
            owners[start:start + removed] = [patch] * added

    def title(self, patch: int) -> str:
        return f'patch {patch + 1} ("{self.subjects[patch]}")'

    def patch_ids(self, series: Series) -> str:
        """Return the text of the file PATCH_IDS for a series that has these commits."""
        lines = []
        for patch, commit in zip(series.patches, self.commits.split()):
            if existing := changes(patch).keys() - series.added:
                diff = git(self.repo, 'diff-tree', '-p', commit, '--', *existing)
                lines.append(f'{patch_id(self.repo, diff)} {slug(patch)}\n')
        return ''.join(lines)

    def owners_after_edit(self, name: str, lines: list[str]) -> list[int]:
        """Give each new line to the patch that owns the lines it replaces or stands between."""
        if len(self.touching[name]) == 1:
            return self.touching[name] * len(lines)
        advice = 'make this edit with git rebase, as Documentation/development.md describes'
        if any(removal.name == name for removal in self.removals):
            raise Error(f'several patches rewrite {name}; {advice}')

        old, new = self.owners[name], []
        matcher = SequenceMatcher(None, self.lines[name], lines, autojunk=False)
        for _, start, end, new_start, new_end in matcher.get_opcodes():
            count = new_end - new_start
            near = sorted(set(old[start:end] or old[max(start - 1, 0):start + 1]))
            if count == end - start:
                new += old[start:end]
            elif len(near) == 1 or not count:
                new += near[:1] * count
            else:
                raise Error(f'{name}:{new_start + 1} could belong to '
                            f'{" or to ".join(map(self.title, near))}; {advice}')
        return new

    def with_files(self, edited: dict[str, Path]) -> 'History':
        """Rewrite the commits, so that these added files end up with the given contents."""
        def data(text: str) -> str:
            return f'data {len(os.fsencode(text))}\n{text}\n'

        lines = {name: lines_of(path) for name, path in edited.items()}
        owners = {name: self.owners_after_edit(name, lines[name]) for name in edited}
        log = git(self.repo, 'log', '--reverse', '-z', '--date=raw',
                  '--format=%T%n%an <%ae> %ad%n%B', f'{self.since}..')

        # Each commit starts from its old tree, and gets the lines that are due by then.
        stream = f'reset refs/heads/edited\nfrom {self.since}\n'
        for patch, commit in enumerate(log.split('\0')[:-1]):
            tree, author, message = commit.split('\n', 2)
            stream += (f'commit refs/heads/edited\ncommitter {author}\n{data(message)}'
                       f'M 040000 {tree} ""\n')
            for name, path in edited.items():
                if self.created[name] <= patch:
                    mode = 755 if os.access(path, os.X_OK) else 644
                    stream += f'M {mode} inline {name}\n' + data(''.join(
                        line for line, owner in zip(lines[name], owners[name]) if owner <= patch))
        git(self.repo, 'fast-import', stdin=stream)
        git(self.repo, 'checkout', 'edited')
        return History(self.repo, self.since)


def history_of(series: Series, stock: Path, repo: Path) -> History:
    """Commit the series in a new git tree that has only the files that it touches."""
    repo.mkdir(exist_ok=True)
    # Without .gitattributes, git would head a hunk with a label instead of its function.
    for name in series.touched | {'.gitattributes'}:
        mirror(stock / name, repo / name)
    git(repo, 'init')
    git(repo, 'config', 'user.name', 'rig')
    git(repo, 'config', 'user.email', 'rig@localhost')
    git(repo, 'add', '-f', '.')
    git(repo, 'commit', '--allow-empty', '-m', 'base')
    git(repo, 'am', *series.am_options, *series.patches_for(stock))
    return History(repo, f'HEAD~{len(series.patches)}')
