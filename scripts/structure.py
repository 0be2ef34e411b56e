#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Check the rules that keep the series and its code easy to review.

The arguments are unpatched kernel trees. The series of each tree's base is checked.
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from history import STOCK, History, history_of
from includes import include_faults
from order import order_faults
from patchset import (COVER, PATCH_IDS, PRIMARY, TOOLS, Error, Series, base_of, changes,
                      is_for_kernel)

# A longer posting is hard to review in one go.
MAX_PATCHES = 15
# These added files are lists, to which several patches may add lines.
LISTS = re.compile(r'(^|/)(Build|Kbuild|Makefile|\.gitignore|[^/]*\.(mk|map))$')


def posting_faults(series: Series) -> Iterator[str]:
    own = sorted(series.dir.rglob('*.patch'))
    for patch in own:
        if patch not in series.patches:
            yield f'{patch.name} is not listed in {series.base}/series'
        if series.base != PRIMARY and changes(patch).keys() <= series.added:
            yield f'{patch.name} touches only added files, so {series.base} must share it'

    for folder in sorted({patch.parent for patch in own}):
        count = len(list(folder.glob('*.patch')))
        if not (folder / COVER).is_file():
            yield f'{folder.name} has no cover letter'
        if series.base == PRIMARY and count > MAX_PATCHES:
            yield f'{folder.name} has {count} patches; the limit is {MAX_PATCHES}'


def kernel_first_faults(base: str) -> Iterator[str]:
    """Check that ONLY=kernel applies whole postings, and gives all that the kernel gets."""
    kernel, tools = Series(base, 'kernel').patches, Series(base, 'tools').patches
    if base == PRIMARY and kernel and tools and kernel[-1].parent == tools[0].parent:
        yield (f'{tools[0].parent.name} begins with a patch for the kernel, '
               f'but its {tools[0].name} is for perf or the library')

    for patch in tools:
        names = [name for name in changes(patch) if not name.startswith((*TOOLS, 'MAINTAINERS'))]
        if names:
            advice = 'move it' if is_for_kernel(patch) else 'split it, and move that part'
            yield (f"{patch.name} touches {names[0]}, but the kernel's patches have to come "
                   f'first; {advice} before {tools[0].name}')


def rewrite_faults(history: History) -> Iterator[str]:
    """Check that the series says each thing once."""
    shared = {name for name in history.created
              if len(history.touching[name]) > 1 and not LISTS.search(name)}
    for name in sorted(shared):
        first, second, *_ = history.touching[name]
        yield (f'{name} is added by {history.title(first)}, '
               f'so {history.title(second)} may not change it')

    seen = set()
    for patch, name, owner, text in history.removals:
        # Of several blank lines or braces, a diff cannot tell which one is removed.
        if owner != STOCK and re.search(r'\w', text) and name not in shared:
            if (patch, name) not in seen:
                seen.add((patch, name))
                yield (f'{history.title(patch)} removes a line of {name} that '
                       f'{history.title(owner)} adds: {text.strip()}')


def id_faults(series: Series, history: History) -> Iterator[str]:
    if series.base != PRIMARY and history.patch_ids(series) != (series.dir / PATCH_IDS).read_text():
        yield f'{PATCH_IDS} is out of date; run "make patches"'


def history_faults(history: History) -> list[str]:
    # The order is judged from the final files, which needs a series without rewrites.
    return list(rewrite_faults(history)) or list(order_faults(history))


def faults_of(stock: Path) -> Iterator[str]:
    series = Series(base_of(stock, str(stock)))
    with tempfile.TemporaryDirectory() as scratch:
        history = history_of(series, stock, Path(scratch))
        sources = {name: ''.join(lines) for name, lines in history.lines.items()
                   if name.endswith(('.c', '.h'))}
        for fault in (*posting_faults(series), *kernel_first_faults(series.base),
                      *id_faults(series, history), *include_faults(sources),
                      *history_faults(history)):
            yield f'Linux {series.base}: {fault}'


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        faults = [fault for stock in sys.argv[1:] for fault in faults_of(Path(stock).resolve())]
    except (Error, OSError) as error:
        sys.exit(f'error: {error}')
    sys.exit('\n'.join(faults) or None)


if __name__ == '__main__':
    main()
