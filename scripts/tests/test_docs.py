# SPDX-License-Identifier: GPL-2.0
"""The pages say what the code does, as far as a program can tell."""

import re
import textwrap
import unittest

from rig import TOP


class Pages(unittest.TestCase):
    def test_a_selftest_runs_the_examples_of_the_kernel_interface(self):
        for page, test in (('perf_user_data', 'user_data_example'),
                           ('perf_user_data_bindings', 'user_data_bind_example')):
            text = (TOP / f'Documentation/userspace-api/{page}.rst').read_text()
            examples = re.findall(r'/\* example \*/\n(.*?)\t?/\* end \*/',
                                  (TOP / f'selftests/{test}.c').read_text(), re.DOTALL)
            self.assertTrue(examples)
            for code in examples:
                self.assertIn(textwrap.indent(textwrap.dedent(code).strip(), '\t'), text)

    def test_links_lead_somewhere(self):
        for page in (TOP / 'README.md', *TOP.glob('Documentation/*.md')):
            for name, anchor in re.findall(r'\]\((?!http)([^)#]*)#?([^)]*)\)', page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f'{page.name}: {name}')
                if anchor:
                    headings = re.findall(r'^#+ (.*)', target.read_text().lower(), re.MULTILINE)
                    self.assertIn(anchor, [re.sub(r'[^\w -]', '', heading).replace(' ', '-')
                                           for heading in headings])
