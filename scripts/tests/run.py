# SPDX-License-Identifier: GPL-2.0
"""Run the tests in the files that match a pattern, and print TAP."""

import sys
import unittest
from pathlib import Path


def cases(suite):
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from cases(test)
        else:
            yield test


tests = list(cases(unittest.TestLoader().discover(Path(__file__).parent,
                                                  sys.argv[1])))
print(f'TAP version 13\n1..{len(tests)}')
for number, test in enumerate(tests, 1):
    result = unittest.TestResult()
    test.run(result)
    for _, trace in result.errors + result.failures:
        print(*(f'# {line}' for line in trace.splitlines()), sep='\n')
    verdict = 'ok' if result.wasSuccessful() else 'not ok'
    print(verdict, number, test.id(), flush=True)
