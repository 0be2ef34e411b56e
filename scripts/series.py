#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Apply the series to a tree, and keep it in step with the plain files."""

import argparse
import re
import signal
import sys
import tempfile
from pathlib import Path

from history import History
from patchset import (PLAIN_DIRS, PRIMARY, Error, Series, base_of, missing_part, plain_path,
                      read)
from patchset_export import WritableSeries
from structure import history_faults


def check_written(written: dict[str, History]) -> None:
    faults = [f'Linux {base}: {fault}' for base, history in written.items()
              for fault in history_faults(history)]
    if faults:
        raise Error('the patches are written, but they break the rules of the series:\n'
                    + '\n'.join(faults) + '\nMove the code or reorder the patches, '
                    'as Documentation/development.md describes.')


def refresh(stocks: list[Path]) -> None:
    """Put the edits of the plain files into the patches for each of these unpatched trees."""
    trees = {base_of(stock, str(stock)): stock for stock in stocks}
    series = [WritableSeries(base) for base in sorted(trees, key=lambda base: base != PRIMARY)]
    with tempfile.TemporaryDirectory() as scratch:
        # Read every base before writing any, since the bases share patches.
        edited = [each.edited(trees[each.base], Path(scratch, each.base)) for each in series]
        # Write them even if no file was edited, to bring the cover letters up to date.
        check_written({each.base: each.export(history.repo, history.since)
                       for each, history in zip(series, edited)})


def review(patch: Path) -> None:
    """Print a patch without the diffs that repeat a plain file."""
    message, *diffs = re.split(r'^(?=diff --git )', read(patch), flags=re.MULTILINE)
    print(message, end='')
    for diff in diffs:
        name = diff.split()[3].removeprefix('b/')
        if not (diff.split('\n')[1].startswith('new file')
                or name.startswith(PLAIN_DIRS) and plain_path(name).exists()):
            print(diff, end='')


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--base', default=PRIMARY)
    parser.add_argument('--only', default='', choices=['', 'kernel'])
    commands = parser.add_subparsers(dest='command', required=True)

    def command(name: str, purpose: str, *paths: str) -> argparse.ArgumentParser:
        new = commands.add_parser(name, help=purpose)
        for path in paths:
            new.add_argument(path, type=lambda text: Path(text).resolve())
        return new

    command('check-tree', 'check that a tree is clean, unpatched and of this base',
            'tree').add_argument('--name', help='what to call the tree in messages')
    command('check-drift', 'check that the patches give the plain files', 'stock')
    command('list', 'list the patches that a tree needs', 'stock')
    command('sync', 'make a copy of an unpatched tree have the series', 'stock', 'tree')
    command('apply', 'apply the series to a tree', 'tree')
    command('refresh', 'put the edits of the plain files into the patches'
            ).add_argument('stocks', nargs='+', type=lambda text: Path(text).resolve())
    command('export', 'write the commits of a git tree as the series', 'tree').add_argument('since')
    command('review', 'print a patch without what it repeats of the plain files', 'patch')
    return parser.parse_args()


def run(args: argparse.Namespace) -> None:
    match args.command:
        case 'check-tree':
            Series(args.base).check_tree(args.tree, args.name or str(args.tree))
        case 'check-drift':
            series = Series(base_of(args.stock, str(args.stock)))
            with series.applied_to(args.stock) as patched:
                series.check_drift(patched)
        case 'list':
            print(*Series(args.base, args.only).patches_for(args.stock), sep='\n')
        case 'sync':
            Series(args.base, args.only).sync(args.stock, args.tree)
        case 'apply':
            missing_part(args.tree, args.only).apply(args.tree)
        case 'refresh':
            refresh(args.stocks)
        case 'export':
            base = base_of(args.tree, str(args.tree))
            check_written({base: WritableSeries(base).export(args.tree, args.since)})
        case 'review':
            review(args.patch)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        run(parse_arguments())
    except (Error, OSError) as error:
        sys.exit(f'error: {error}')
    except KeyboardInterrupt:
        sys.exit('interrupted')


if __name__ == '__main__':
    main()
