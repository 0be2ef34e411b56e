# SPDX-License-Identifier: GPL-2.0
"""A project of a few lines with the real scripts, for the tests that change a series."""

import shutil

from rig import TOP, Case, make, run
from patchset import BASES, COVER, PRIMARY, UAPI

CORE = 'kernel/events/core.c'
KBUILD = 'kernel/events/Makefile'
RECORD = 'tools/perf/builtin-record.c'
UTIL = 'tools/perf/util/'
LETTER = 'Subject: [PATCH 0/0] A posting\n\nIts text.\n'


def function(name, *lines):
    return f'int {name}(void)\n{{\n' + ''.join(f'\t{line}\n' for line in lines) + '}\n'


def stock_files(base):
    version, level = base.split('.')
    return {
        'Makefile': f'VERSION = {version}\nPATCHLEVEL = {level}\n',
        UAPI: 'struct perf_event_attr {\n\tint size;\n};\n',
        'tools/' + UAPI: 'struct perf_event_attr {\n\tint size;\n};\n',
        'init/Kconfig': 'config PERF_EVENTS\n',
        KBUILD: 'obj-y := core.o\n',
        CORE: function('sample', f'first_of_{version}();', 'before();', 'after();',
                       f'last_of_{version}();'),
        RECORD: function('record', 'start();', 'stop();'),
        UTIL + 'Build': 'perf-util-y += evsel.o\n',
    }


class Toy(Case):
    """The project is in self.top, and an unpatched tree for each base is in self.stocks."""

    def setUp(self):
        super().setUp()
        self.top = self.scratch / 'project'
        shutil.copytree(TOP / 'scripts', self.top / 'scripts',
                        ignore=shutil.ignore_patterns('tests', 'model'))
        for name in ('Makefile', '.gitattributes'):
            shutil.copy(TOP / name, self.top)

        self.stocks = {base: self.scratch / 'build' / base / 'stock' for base in BASES}
        for base, stock in self.stocks.items():
            self.write(stock, stock_files(base))
            self.write(stock.parent, {'identity': f'linux-source-{base}\n'})
            self.write(self.top / 'patches' / base, {'series': ''})
            self.write(self.top / 'patches' / base,
                       {('01-first/' if base == PRIMARY else '') + COVER: LETTER})

    def write(self, tree, files):
        """Append each text to its file. A pair of texts replaces the first by the second."""
        for name, text in files.items():
            path = tree / name
            path.parent.mkdir(parents=True, exist_ok=True)
            old = path.read_text() if path.exists() else ''
            if isinstance(text, tuple):
                self.assertIn(text[0], old)
            path.write_text(old.replace(*text) if isinstance(text, tuple) else old + text)

    def git(self, tree, *args):
        done = run('git', '-C', tree, *args)
        self.assertWorks(done)
        return done.stdout

    def commit(self, tree, subject):
        self.git(tree, 'add', '-f', '.')
        self.git(tree, 'commit', '-m', subject)

    def new_tree(self, base=PRIMARY, name='linux'):
        tree = shutil.copytree(self.stocks[base], self.scratch / f'{name}-{base}')
        self.git(tree, 'init')
        self.commit(tree, 'base')
        self.git(tree, 'tag', 'base')
        return tree

    def export(self, *patches, base=PRIMARY):
        """Make the series. Each patch is given as for write(), and is called Step N."""
        tree = self.new_tree(base, 'export')
        for number, files in enumerate(patches, 1):
            self.write(tree, files)
            self.commit(tree, f'Step {number}')
        done = run('python3', self.top / 'scripts/series.py', 'export', tree, 'base')
        shutil.rmtree(tree)
        return done

    def export_all(self, *patches):
        for base in sorted(BASES, key=lambda base: base != PRIMARY):
            self.assertWorks(self.export(*patches, base=base))

    def make(self, *args):
        return make(*args, f'BUILD_DIR={self.scratch}/build', top=self.top, KERNEL_SRC='')

    def patches(self, base=PRIMARY):
        folder = self.top / 'patches' / base
        return [(folder / name).resolve() for name in (folder / 'series').read_text().split()]

    def having(self, text, base=PRIMARY):
        """List the numbers of the patches that have a text."""
        return [number for number, patch in enumerate(self.patches(base), 1)
                if text in patch.read_text()]

    def structure(self, base=PRIMARY):
        return run('python3', self.top / 'scripts/structure.py', self.stocks[base])
