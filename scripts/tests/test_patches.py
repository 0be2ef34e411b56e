# SPDX-License-Identifier: GPL-2.0
"""make patches, and what the bases share, on a toy project."""

import shutil

from rig import run
from patchset import BASES, COVER, PRIMARY
from toy import CORE, KBUILD, LETTER, UTIL, Toy, function

OTHER = '6.12'
ONE, TWO, BUILD = (UTIL + 'user-data/' + name for name in ('one.c', 'two.c', 'Build'))
HOOK = {CORE: ('\tafter();', '\thook();\n\tafter();')}


class Edits(Toy):
    def setUp(self):
        super().setUp()
        self.export_all(
            {ONE: function('one', 'return 1;'), BUILD: '# Objects\ny += one.o\n'},
            {TWO: function('two', 'return one();'), BUILD: 'y += two.o\n',
             # The other base cannot share this patch, so it has its own copy of the list's line.
             CORE: ('}', '\thook();\n}')})
        self.assertEqual(self.patches(OTHER)[1].parent.name, OTHER)

    def test_edit_is_drift_until_it_is_in_the_patch_that_owns_the_file(self):
        self.write(self.top, {ONE: '/* edited */\n'})
        tree = self.new_tree()
        self.assertRefused(self.make('apply', f'KERNEL_SRC={tree}'), 'run "make patches"')

        self.assertWorks(self.make('patches'))
        for base in BASES:
            self.assertEqual(self.having('+/* edited */', base), [1])
        self.assertWorks(self.make('apply', f'KERNEL_SRC={tree}'))
        self.assertIn('/* edited */', (tree / ONE).read_text())

    def test_new_mode(self):
        (self.top / TWO).chmod(0o755)
        self.assertWorks(self.make('patches'))
        self.assertEqual(self.having('new file mode 100755'), [2])

    def test_edit_of_a_list_goes_to_the_owner_of_the_lines_near_it(self):
        self.write(self.top, {BUILD: ('y += one.o', '# First\nyes += one.o')})
        self.write(self.top, {BUILD: '# Last\n'})
        self.assertWorks(self.make('patches'))
        for base in BASES:
            self.assertEqual(self.having('+# First\n+yes += one.o', base), [1])
            self.assertEqual(self.having('+# Last', base), [2])

    def test_line_between_those_of_two_patches_is_refused(self):
        self.write(self.top, {BUILD: ('y += two.o', '# Whose?\ny += two.o')})
        self.assertRefused(self.make('patches'), 'Build:3 could belong to patch 1 ("Step 1") '
                                                 'or to patch 2 ("Step 2")')
        self.assertEqual(self.having('Whose'), [])

    def test_nothing_changes_but_a_stale_summary(self):
        def contents():
            return {path: path.read_bytes() for path in self.top.glob('patches/**/*')
                    if path.is_file()}

        before = contents()
        self.write(self.top, {f'patches/{PRIMARY}/01-first/{COVER}': ('files changed', 'stale')})
        self.assertWorks(self.make('patches'))
        self.assertEqual(contents(), before)

    def test_diff_of_the_project_shows_an_edit_once(self):
        self.git(self.top, 'init')
        self.commit(self.top, 'before')
        self.write(self.top, {ONE: '/* edited */\n'})
        self.assertWorks(self.make('patches'))
        self.assertEqual(self.git(self.top, 'diff').count('/* edited */'), 1)

        self.write(self.top, {self.patches()[1]: ('hook', 'other_hook')})
        self.assertIn('other_hook', self.git(self.top, 'diff'))

    def test_review_shows_only_what_is_in_no_plain_file(self):
        self.git(self.top, 'init')
        self.commit(self.top, 'before')
        self.git(self.top, 'config', 'diff.series.textconv', 'scripts/series.py review')
        self.write(self.top, {'.git/info/attributes': 'patches/**/*.patch diff=series\n',
                              TWO: '/* edited */\n', BUILD: '# edited\n'})
        self.assertWorks(self.make('patches'))
        self.write(self.top, {self.patches()[0]: ('\n---\n', '\nA reason.\n---\n'),
                              self.patches()[1]: ('hook', 'other_hook')})

        diff = self.git(self.top, 'diff')
        self.assertEqual([diff.count(text) for text in
                          ('/* edited */', '# edited', 'A reason.', 'other_hook')], [1] * 4)


class Exports(Toy):
    def test_new_patch_joins_the_posting_before_it(self):
        self.assertWorks(self.export(HOOK, {KBUILD: '# two\n'}))
        second = self.top / 'patches' / PRIMARY / '02-second'
        self.write(second, {COVER: LETTER})
        shutil.copy(self.patches()[1], second)

        self.assertWorks(self.export(HOOK, {KBUILD: '# two\n'}, {KBUILD: '# three\n'}))
        self.assertEqual([f'{patch.parent.name}/{patch.name}' for patch in self.patches()],
                         ['01-first/0001-Step-1.patch', '02-second/0001-Step-2.patch',
                          '02-second/0002-Step-3.patch'])
        self.assertIn('[PATCH 0/2] A posting\n\nIts text.\n', (second / COVER).read_text())

    def test_backport_goes_only_to_a_tree_that_lacks_its_fix(self):
        self.assertWorks(self.export(HOOK))
        name = 'kernel/events/internal.h'
        self.write(self.stocks[PRIMARY], {name: '/* lacking */\n/* second */\n'})
        for word in ('lacking', 'present'):
            self.write(self.top, {
                f'patches/backports/0099-Mend-{word}.patch':
                f'From: test <test@localhost>\nSubject: [PATCH] Mend {word}\n\n---\n'
                f'Needed-if: {name} /* {word} */\n\n'
                f'diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n'
                f'@@ -1,2 +1,2 @@\n-/* {word} */\n+/* mended */\n /* second */\n'})

        tree = self.new_tree()
        self.assertWorks(self.make('apply', f'KERNEL_SRC={tree}'))
        self.assertEqual(self.git(tree, 'log', '--format=%s'), 'Step 1\nMend lacking\nbase\n')

        self.assertWorks(self.make('patches', f'KERNEL_SRC={tree}', 'SINCE=base'))
        self.assertEqual([patch.name for patch in self.patches()], ['0001-Step-1.patch'])


class Sharing(Toy):
    def test_patch_is_shared_if_only_its_outer_context_differs(self):
        self.export_all(HOOK)
        self.assertEqual(self.patches(OTHER), self.patches())

        tree = self.new_tree(OTHER)
        self.assertNotEqual(run('git', '-C', tree, 'apply', self.patches()[0]).returncode, 0)
        self.assertWorks(self.make('apply', f'KERNEL_SRC={tree}'))
        self.assertIn('\tbefore();\n\thook();\n\tafter();\n\tlast_of_6', (tree / CORE).read_text())

    def test_patch_is_not_shared_if_it_fits_in_two_places(self):
        self.write(self.stocks[OTHER], {CORE: function('twin', 'before();', 'after();')})
        self.assertWorks(self.export(HOOK))
        self.assertWorks(self.export({CORE: ('after();\n\tlast', 'hook();\n\tafter();\n\tlast')},
                                     base=OTHER))
        self.assertEqual(self.patches(OTHER)[0].parent.name, OTHER)

    def test_hunk_in_a_wrong_place_is_noticed(self):
        self.export_all(HOOK)
        # In this point release, the hunk fits only in another function.
        self.write(self.stocks[OTHER], {CORE: ('before', 'earlier')})
        self.write(self.stocks[OTHER], {CORE: function('twin', 'before();', 'after();')})
        tree = self.new_tree(OTHER)
        self.assertWorks(run('git', '-C', tree, 'apply', '--check', '-C1', self.patches()[0]))

        self.assertRefused(self.make('apply', f'KERNEL_SRC={tree}'), f'its changes in {CORE}')
        self.assertEqual(self.git(tree, 'diff', 'base'), '')
        self.assertRefused(self.make('patches'), f'its changes in {CORE}')
