# SPDX-License-Identifier: GPL-2.0
"""The rules on postings, rewrites and includes. Each test breaks some of them."""

import shutil
import unittest

from rig import run
from includes import LIB, include_faults
from patchset import COVER, PRIMARY
from toy import CORE, KBUILD, LETTER, RECORD, UTIL, Toy

OURS = UTIL + 'user-data/'


class Includes(unittest.TestCase):
    headers = [LIB + 'include/userdata.h', OURS + 'shared.h', UTIL + 'value-profile/x.h',
               *(f'{LIB}{folder}/x.h' for folder in ('bind', 'runtimes', 'resolve', 'decode')),
               *(f'{OURS}{folder}/x.h' for folder in ('record', 'report', 'migrate'))]

    def faults(self, files):
        return list(include_faults(dict.fromkeys(self.headers, '') | {
            name: ''.join(f'#include {header}\n' for header in headers.split())
            for name, headers in files.items()}))

    def test_allowed(self):
        self.assertEqual(self.faults({
            LIB + 'bind/a.c': '"x.h" "runtimes/x.h" "decode/x.h" <userdata.h> <linux/list.h>',
            LIB + 'tests/a.c': '"bind/x.h" "decode/x.h"',
            LIB + 'examples/a.c': '<userdata.h> <stdio.h>',
            OURS + 'record/a.c': '<userdata.h> "user-data/shared.h" "util/evsel.h"',
            OURS + 'report/a.c': '"util/sort.h" "user-data/migrate/x.h"',
            UTIL + 'value-profile/a.c': '"user-data/shared.h" "user-data/report/x.h"',
            RECORD: '"util/user-data/record/x.h" <userdata.h>'}), [])

    def test_forbidden(self):
        for name, headers in {
                LIB + 'decode/a.c': '"resolve/x.h" "../bind/x.h" "util/debug.h" <perf/cpumap.h>',
                LIB + 'resolve/a.c': '"runtimes/x.h" "user-data/shared.h"',
                LIB + 'runtimes/go/a.c': '"bind/x.h"',
                LIB + 'include/a.h': '"decode/x.h"',
                LIB + 'examples/a.c': '"decode/x.h"',
                RECORD: '"decode/x.h" <bind/x.h> "../lib/userdata/resolve/x.h"',
                OURS + 'record/a.c': '"user-data/report/x.h" "util/sort.h" "value-profile/x.h"',
                OURS + 'report/a.c': '"util/user-data/record/x.h" "decode/x.h" "value-profile/x.h"',
                OURS + 'migrate/a.c': '"user-data/record/x.h" "user-data/report/x.h" "hist.h"',
                OURS + 'a.c': '"report/x.h"',
                UTIL + 'value-profile/a.c': '"user-data/record/x.h"'}.items():
            self.assertEqual(self.faults({name: headers}), [
                f'{name} may not include {header[1:-1]}' for header in headers.split()])

    def test_file_in_no_layer(self):
        for name in (LIB + 'loose.c', OURS + 'plan/a.c'):
            self.assertIn(f'{name} is in no layer', self.faults({name: ''})[0])

    def test_circles(self):
        for stem in (LIB + 'decode/', OURS + 'record/', 'kernel/events/user_data_'):
            a, b = (f'"{stem.rpartition("/")[2]}{name}.h"' for name in 'ab')
            files = {stem + 'a.h': '', stem + 'b.h': '', stem + 'a.c': f'{a} {b}', stem + 'b.c': b}
            self.assertEqual(self.faults(files), [])
            fault, = self.faults(files | {stem + 'b.c': f'{a} {b}'})
            self.assertIn(f'{stem}a -> {stem}b', fault)


class Patches(Toy):
    def split_before(self, number):
        """Start a second posting."""
        second = self.top / 'patches' / PRIMARY / '02-second'
        self.write(second, {COVER: LETTER})
        shutil.copy(self.patches()[number - 1], second)
        self.assertWorks(run('python3', self.top / 'scripts/series.py', 'refresh',
                             self.stocks[PRIMARY]))

    def test_lists_may_grow(self):
        names = ('Build', 'Makefile', 'a.mk', '.gitignore', 'a.map')
        self.assertWorks(self.export({LIB + name: '# one\n' for name in names},
                                     {LIB + name: '# two\n' for name in names}))
        self.assertWorks(self.structure())

    def test_rewrites(self):
        self.export({OURS + 'a.c': 'int a;\n', OURS + 'Build': '# one\n', RECORD: 'int b;\n'},
                    {OURS + 'a.c': 'int c;\n', OURS + 'Build': ('one', 'two'),
                     RECORD: ('int b;', 'int d;')})
        done = self.structure()
        self.assertRefused(done, 'a.c is added by patch 1 ("Step 1"), so patch 2 ("Step 2") may')
        self.assertIn('Build that patch 1 ("Step 1") adds: # one', done.stdout)
        self.assertIn(f'a line of {RECORD} that patch 1 ("Step 1") adds: int b;', done.stdout)

    def test_include_in_an_existing_file(self):
        self.export({LIB + 'decode/x.h': 'int a;\n', RECORD: '#include "decode/x.h"\n'})
        self.assertRefused(self.structure(), f'{RECORD} may not include decode/x.h')

    def test_kernel_comes_first_in_postings_of_its_own(self):
        patches = [{CORE: 'int a;\n'}, {RECORD: 'int b;\n', 'MAINTAINERS': 'F: perf\n'}]
        self.write(self.stocks[PRIMARY], {'MAINTAINERS': 'PERF\n'})
        self.export(*patches)
        self.assertRefused(self.structure(), '01-first begins with a patch for the kernel')

        self.split_before(2)
        self.assertWorks(self.structure())

        self.export(*patches, {KBUILD: '#\n'})
        self.assertRefused(self.structure(), f"touches {KBUILD}, but the kernel's patches")

    def test_postings(self):
        self.export({CORE: 'int a;\n'})
        patch, = self.patches()
        for i in range(15):
            shutil.copy(patch, patch.with_name(f'99{i}-copy.patch'))
        patch.with_name(COVER).unlink()

        done = self.structure()
        self.assertRefused(done, '01-first has no cover letter')
        self.assertIn('990-copy.patch is not listed', done.stdout)
        self.assertIn('has 16 patches; the limit is 15', done.stdout)

    def test_patch_of_added_files_is_shared(self):
        self.export_all({OURS + 'a.c': 'int a;\n'})
        shutil.copy(self.patches()[0], self.top / 'patches/6.12')
        self.assertRefused(self.structure('6.12'), 'so 6.12 must share it')

    def test_patch_ids_follow_a_shared_patch(self):
        self.export_all({RECORD: 'int a;\n'})
        self.export({RECORD: 'int b;\n'})
        self.assertRefused(self.structure('6.12'), 'patch-ids is out of date')
        self.assertWorks(self.make('patches'))
        self.assertWorks(self.structure('6.12'))
