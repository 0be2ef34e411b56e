# SPDX-License-Identifier: GPL-2.0
"""The exports of the perf in PATH, as speedscope and the Firefox Profiler's own code read them.

$NODE_MODULES has both viewers, and tools/perf/tests/shell/lib is in $PYTHONPATH.
"""

import base64
import html
import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import user_data_sharing as sharing
from user_data_recordings import MS, Waits, python, python_frame, python_sample
from user_data_file import STRING, Event, Recording, Value

MODULES = Path(os.environ['NODE_MODULES'])

# Load a file as speedscope's command does, press the key that saves it, and show the result.
DRIVER = '''
URL.createObjectURL = blob => {
    blob.text().then(text => { document.title = text; });
    return "#";
};
HTMLAnchorElement.prototype.click = () => {};
speedscope.loadFileFromBase64("out", "%s");
setInterval(() => dispatchEvent(new KeyboardEvent("keydown", { key: "s", ctrlKey: true })), 500);
'''


def two_files():
    return python(*(python_sample(python_frame('<lambda>', file))
                    for file in ('a.py', 'a.py', 'b (old).py')))


def waits():
    rec = Waits()
    rec.run('a')
    rec.wait('a', 900)
    rec.wait('b', 100, preempted=True)
    rec.run('b')
    return rec


class Speedscope(sharing.Exports):
    def load(self, export):
        """The unit, and the weight of each stack of a name and a file."""
        self.export(export)
        driver = self.write((DRIVER % base64.b64encode(self.read('out')).decode()).encode(), 'a.js')
        page = MODULES / 'speedscope/dist/release/index.html'
        dom = subprocess.run(
            ['chromium', '--headless', '--no-sandbox', '--enable-unsafe-swiftshader',
             '--disable-background-networking', '--disable-component-update',
             '--host-resolver-rules=MAP * ~NOTFOUND', '--allow-file-access-from-files',
             f'--user-data-dir={self.dir}/browser', '--virtual-time-budget=20000', '--dump-dom',
             f'file://{page}#localProfilePath={driver}'],
            capture_output=True, check=True, timeout=300).stdout.decode()

        saved = json.loads(html.unescape(re.search('<title>(.*?)</title>', dom)[1]))
        frames = [(each['name'], each.get('file')) for each in saved['shared']['frames']]
        profile, = saved['profiles']
        stacks, stack, last = Counter(), [], 0
        for event in profile['events']:
            stacks[tuple(stack)] += event['at'] - last
            stack = stack + [frames[event['frame']]] if event['type'] == 'O' else stack[:-1]
            last = event['at']
        return profile['unit'], +stacks

    def test_names_in_pprof(self):
        expected = self.many_functions(callchain=True)
        unit, stacks = self.load('pprof')
        self.assertEqual((unit, {stack[-1][0]: ns for stack, ns in stacks.items()}),
                         ('nanoseconds', {name: 1000 * count for name, count in expected.items()}))

    def test_names_in_folded_stacks(self):
        expected = self.many_functions(callchain=False)
        self.assertEqual({stack[-1][0]: n for stack, n in self.load('stackcollapse')[1].items()},
                         {name.replace(';', ':'): count for name, count in expected.items()})

    def test_one_name_in_two_files(self):
        self.write(two_files())
        self.assertEqual({stack[0]: ns for stack, ns in self.load('pprof')[1].items()
                          if stack[0][0] == '<lambda>'},
                         {('<lambda>', 'a.py'): 2000, ('<lambda>', 'b (old).py'): 1000})

    def test_waits(self):
        self.write(waits())
        self.assertEqual(sum(self.load('stackcollapse')[1].values()), 1000 * MS)


class Firefox(sharing.Exports):
    def cli(self, *args):
        script = MODULES / '@firefox-devtools/profiler-cli/dist/profiler-cli.js'
        return subprocess.run(['node', script, *args], cwd=self.dir, stdout=subprocess.PIPE,
                              env={**os.environ, 'PROFILER_CLI_SESSION_DIR': self.dir + '/cli'},
                              check=True, timeout=300).stdout

    def load(self):
        self.export('gecko')
        self.cli('load', 'out')
        self.addCleanup(self.cli, 'stop')

    def ask(self, *args):
        return json.loads(self.cli(*args, '--json'))

    def shown(self):
        return self.ask('thread', 'functions', '--limit', '100')['functions']

    def test_names(self):
        expected = self.many_functions(callchain=True)
        self.load()
        self.assertEqual({each['name']: each['selfSamples'] for each in self.shown()}, expected)

    def test_one_name_in_two_files(self):
        self.write(two_files())
        self.load()
        self.assertEqual({each['library']: each['totalSamples'] for each in self.shown()
                          if each['name'] == '<lambda>'}, {'a.py': 2, 'b [old].py': 1})

    def test_values(self):
        rec = Recording(Event([32], [Value('v', STRING)]))
        texts = ['db:5432', 'f (a.js:1)', 'x (in y)']
        for text in texts:
            rec.sample(text.encode())
        self.write(rec)
        self.load()
        self.assertEqual({each['name']: each['totalSamples'] for each in self.shown()},
                         {'[unknown]': 3, **{f'v={text}': 1 for text in texts}})

    def test_times(self):
        rec = Recording(Event())
        rec.sample(times=1000)
        os.utime(self.write(rec), (0, 1700000000))
        self.load()
        meta = self.ask('profile', 'meta')
        self.assertEqual(meta['interval'], 0.001)
        self.assertEqual(meta['startTimeFormatted'], '2023-11-14T22:13:19.999Z')
        self.assertAlmostEqual(meta['context']['rootRange']['end'], 1)

    def test_waits(self):
        self.write(waits())
        self.load()
        self.assertEqual({each['markerName']: each['durationStats']['max']
                          for each in self.ask('thread', 'markers')['byType']},
                         {'blocked': 900, 'preempted': 100})
