# SPDX-License-Identifier: GPL-2.0
"""What the tests of the rig share. test.sh sets the RIG_ variables."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(TOP / 'scripts'))

BASE = os.environ['RIG_BASE']
STOCK = Path(os.environ['RIG_STOCK'])
SETTINGS = [f'{name}={os.environ["RIG_" + name]}'
            for name in ('BASE', 'ARCH', 'PROFILE')]
IDENTITY = {f'GIT_{who}_{what}': value for who in ('AUTHOR', 'COMMITTER')
            for what, value in (('NAME', 'test'), ('EMAIL', 'test@localhost'))}


def run(*command, **env):
    return subprocess.run(command, env=os.environ | IDENTITY | env, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def make(*args, top=TOP, **env):
    return run('make', '-s', '-C', top, *args, **env)


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def assertWorks(self, done):
        self.assertEqual(done.returncode, 0, done.stdout)

    def assertRefused(self, done, cause):
        self.assertNotEqual(done.returncode, 0, done.stdout)
        self.assertIn(cause, done.stdout)
        self.assertNotIn('Traceback', done.stdout)
