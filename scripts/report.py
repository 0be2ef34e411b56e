#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Sum up a directory of test results; see results.sh and suites.sh."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

STATUS_LINE = re.compile(r'^# exit status (\d+)$', re.MULTILINE)
PERF_RESULT = re.compile(r'^ *[\d.]+: (.*?) *: (Ok|Skip|FAILED!)(.*)$',
                         re.MULTILINE)
PERF_STATUS = {'Ok': 'PASS', 'Skip': 'SKIP', 'FAILED!': 'FAIL'}


class Result(NamedTuple):
    status: str
    name: str
    reason: str = ''


def tap_skip_reason(text: str, name: str) -> str:
    """Take the reason from the result line, or else from the last SKIP before it."""
    line = re.search(rf'ok \d+ {re.escape(name)} # SKIP *(.*)', text)
    if line and line[1] not in ('', 'unknown'):
        return str(line[1])
    earlier = re.findall(r'^# +SKIP +(.*)', text[:line.start() if line else 0],
                         re.MULTILINE)
    return str(earlier[-1]) if earlier else ''


def plan_first(text: str) -> str:
    """TAP may have its plan after the results, but KUnit's parser needs it before them."""
    return re.sub(r'\A(TAP version \d+\n)((?:(?!1\.\.).*\n)+)(1\.\.\d+\n)', r'\1\3\2', text)


def tap_results(kunit: Path, text: str) -> Iterator[Result]:
    def cases(group: dict[str, Any]) -> Iterator[Result]:
        for sub_group in group['sub_groups']:
            yield from cases(sub_group)
        for case in group['test_cases']:
            status, name = case['status'], case['name']
            yield Result(status if status in ('PASS', 'SKIP') else 'FAIL',
                         name or 'a planned test has no result',
                         tap_skip_reason(text, name))

    with tempfile.NamedTemporaryFile('r') as parsed:
        subprocess.run([sys.executable, kunit, 'parse', f'--json={parsed.name}'],
                       input=plan_first(text).encode(), stdout=subprocess.DEVNULL)
        yield from cases(json.load(parsed))


def perf_results(text: str) -> Iterator[Result]:
    said = re.findall(r'^.*\[Skip.*$|^SKIP.*$|^Skip.*$', text, re.MULTILINE)
    for name, status, reason in dict.fromkeys(PERF_RESULT.findall(text)):
        yield Result(PERF_STATUS[status], name,
                     reason.strip(' ()') or '; '.join(said))


def results_of(kunit: Path, path: Path) -> list[Result]:
    if not path.exists():
        return [Result('FAIL', 'did not run')]

    text = path.read_text(errors='replace')
    results = list(tap_results(kunit, text) if path.suffix == '.tap'
                   else perf_results(text))
    if not results:
        return [Result('FAIL', 'gave no result')]

    # A kselftest exits with 4 to say that it has skipped its tests.
    status = STATUS_LINE.search(text)
    if (status and status[1] not in ('0', '4')
            and all(result.status != 'FAIL' for result in results)):
        results.append(Result('FAIL', f'ended with status {status[1]}'))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--kunit', required=True, type=Path,
                        help="the kernel's kunit.py, which parses TAP")
    parser.add_argument('results', type=Path)
    args = parser.parse_args()

    count = dict.fromkeys(('PASS', 'SKIP', 'FAIL'), 0)
    for expected in sorted((args.results / 'expected').iterdir()):
        path = args.results / expected.name
        results = results_of(args.kunit, path)
        for result in results:
            count[result.status] += 1
            if result.status == 'SKIP':
                print(f'SKIP {path.stem}: {result.name}: '
                      f'{result.reason or "no reason given"}')
            elif result.status == 'FAIL':
                print(f'FAIL {path.stem}: {result.name}')

        if path.exists() and any(r.status == 'FAIL' for r in results):
            lines = path.read_text(errors='replace').splitlines()
            cause = [line for line in lines
                     if not re.match(r' *ok |# +(RUN|OK) ', line)]
            print(*(f'    {line}' for line in cause[-25:]),
                  f'    (all of it: {path})', sep='\n')

    print(f'{count["SKIP"]} skipped')
    print(f'{count["PASS"]} passed, {count["FAIL"]} failed')
    return 1 if count['FAIL'] or not count['PASS'] else 0


if __name__ == '__main__':
    sys.exit(main())
