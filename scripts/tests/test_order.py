# SPDX-License-Identifier: GPL-2.0
"""The check that no patch needs a later one, on a toy project."""

from toy import CORE, KBUILD, RECORD, UTIL, Toy, function
from patchset import BASES, UAPI

OURS = UTIL + 'user-data/'
LIB = 'tools/lib/userdata/'
SELFTESTS = 'tools/testing/selftests/perf_events/'
SHELL = 'tools/perf/tests/shell/'
EVENTS = 'kernel/events/'


def in_core(line):
    return {CORE: ('\tafter();', f'\t{line}\n\tafter();')}


def in_record(line):
    return {RECORD: ('\tstop();', f'\t{line}\n\tstop();')}


class Order(Toy):
    def assertNeeds(self, what, first, user, provider):
        """The user has to come after the provider, and the check says so only if it does not."""
        done = self.export(first, user, provider)
        self.assertRefused(done, f'{what}, which needs the later patch 3 ("Step 3")')
        self.assertIn('patch 2 ("Step 2") uses', done.stdout)
        self.assertWorks(self.export(first, provider, user))

    def test_make_patches_tells_of_a_rename_that_reaches_back(self):
        self.export_all(
            {OURS + 'old.h': 'int old_name(void);\n',
             OURS + 'old.c': '#include "old.h"\n' + function('old_name')},
            {OURS + 'user.c': '#include "old.h"\n' + function('user', 'return old_name();')},
            {OURS + 'late.c': function('late')})

        # The function gets a new name, and moves to a file that a later patch owns.
        self.write(self.top, {OURS + 'old.c': (function('old_name'), ''),
                              OURS + 'late.c': function('new_name'),
                              OURS + 'old.h': ('old_name', 'new_name'),
                              OURS + 'user.c': ('old_name', 'new_name')})
        done = self.make('patches')
        for base in BASES:
            self.assertRefused(done, f'Linux {base}: {OURS}user.c:4: patch 2 ("Step 2") uses '
                                     'new_name, which needs the later patch 3 ("Step 3")')
        self.assertRefused(self.structure(), 'uses new_name')

    def test_names_of_an_existing_header(self):
        for what, use, change in (
                ('LIMIT', 'return LIMIT;', '#define LIMIT 4\n'),
                ('KIND', 'return KIND;', 'enum { KIND };\n'),
                ('struct node', 'struct node node;', 'struct node { int a; };\n'),
                ('node_t', 'node_t node;', 'typedef int node_t;\n'),
                ('.flags', 'attr->flags = 1;', ('};', '\tint flags;\n};'))):
            with self.subTest(what):
                self.assertNeeds(what, {KBUILD: '#\n'}, in_core(use), {UAPI: change})

    def test_static_function_in_an_existing_file(self):
        self.assertNeeds('helper', {KBUILD: '#\n'}, in_core('helper();'),
                         {CORE: ('int sample', 'static ' + function('helper') + 'int sample')})

    def test_local_variable(self):
        self.assertNeeds('count', {CORE: function('other', 'int count;')}, in_core('count++;'),
                         {CORE: ('\tbefore();', '\tint count;\n\tbefore();')})

    def test_header(self):
        self.assertNeeds('a.h', {KBUILD: '#\n'}, {RECORD: '#include "util/user-data/a.h"\n'},
                         {OURS + 'a.h': 'int a;\n'})

    def test_include_line(self):
        self.assertNeeds('LIMIT', {OURS + 'a.h': '#define LIMIT 4\n'}, in_record('return LIMIT;'),
                         {RECORD: ('int record', '#include "user-data/a.h"\nint record')})

    def test_object(self):
        self.assertNeeds('a.c', {KBUILD: '#\n'}, {UTIL + 'Build': 'perf-util-y += user-data/a.o\n'},
                         {OURS + 'a.c': 'int a;\n'})

    def test_function_of_the_library_whose_object_is_listed_later(self):
        self.assertNeeds('userdata_open',
                         {LIB + 'include/userdata.h': 'int userdata_open(void);\n',
                          LIB + 'bind/open.c': function('userdata_open'),
                          RECORD: ('int record', '#include <userdata.h>\nint record')},
                         in_record('userdata_open();'), {LIB + 'bind/Build': 'y += open.o\n'})

    def test_function_that_an_inline_function_calls(self):
        self.assertNeeds('wrapper',
                         {SELFTESTS + 'a.h': 'int inner(void);\nstatic inline '
                                             + function('wrapper', 'return inner();')},
                         {SELFTESTS + 'b.c': '#include "a.h"\n' + function('main', 'wrapper();')},
                         {SELFTESTS + 'a.c': function('inner')})

    def test_function_that_a_macro_names(self):
        self.assertNeeds('OPTION',
                         {OURS + 'a.h': '#define OPTION() { parse }\nint parse(void);\n',
                          RECORD: ('int record', '#include "user-data/a.h"\nint record')},
                         in_record('use(OPTION());'), {OURS + 'a.c': function('parse')})

    def test_stub_serves_until_the_option_can_be_on(self):
        call = {EVENTS + 'a.h': '#ifdef CONFIG_A\nint hook(void);\n#else\nstatic inline '
                                + function('hook') + '#endif\n',
                CORE: '#include "a.h"\n' + function('caller', 'hook();')}
        option = {'init/Kconfig': 'config A\n'}
        code = {EVENTS + 'a.c': function('hook'), KBUILD: 'obj-$(CONFIG_A) += a.o\n'}
        self.assertWorks(self.export(call, code, option))
        self.assertRefused(self.export(call, option, code), 'hook, which needs the later patch 3')

    def test_code_that_is_dead_or_not_there_yet(self):
        self.assertWorks(self.export(
            {UAPI: 'int hook(void);\nstatic inline ' + function('wanted', 'return 0;'),
             EVENTS + 'a.c': function('hook'), KBUILD: 'obj-$(CONFIG_A) += a.o\n'},
            in_core('if (wanted()) hook();'),
            {UAPI: ('\treturn 0;', '\t#define MORE 1\n\tif (MORE) return 1;\n\treturn 0;'),
             'init/Kconfig': 'config A\n'}))

    def test_scripts(self):
        for what, line, provider in (
                ('a.sh', '. "$(dirname "$0")/lib/a.sh"', {SHELL + 'lib/a.sh': ':\n'}),
                ('a.py', 'python3 "$dir"/lib/a.py', {SHELL + 'lib/a.py': 'pass\n'}),
                ('actor', '"$progs/actor"', {SHELL + 'user_data/a.mk': 'PROGS += $(O)/actor\n'})):
            with self.subTest(what):
                self.assertNeeds(what, {KBUILD: '#\n'}, {SHELL + 'test.sh': line + '\n'}, provider)

    def test_no_false_alarms(self):
        self.assertWorks(self.export(
            # These are a local variable, a comment, a string, an old member and a pointer.
            in_core('int count = attr->size; /* later() */ puts("later"); struct node *node;'),
            # This file is not compiled yet, and these lines are left out until the option exists.
            {EVENTS + 'a.c': function('early', 'return later();')},
            {CORE: '#ifdef CONFIG_B\n#include "b.h"\n#endif\n#include <b.h>\n'},
            {UAPI: 'int later(void);\nextern int count;\nstruct node { int size; };\n',
             EVENTS + 'b.c': function('later'), KBUILD: 'obj-y += a.o b.o\n',
             EVENTS + 'b.h': 'int b;\n', 'init/Kconfig': 'config B\n'}))
