# SPDX-License-Identifier: GPL-2.0
"""The packaged units under a real systemd, and their uploads to mocks. This is for a guest.

The mocks take only what the stores document: Pyroscope's push.v1.PusherService/Push in its
"Server HTTP API", and Parca's WriteRaw in profilestore.proto, whose gateway is under /api.
"""

import base64
import glob
import gzip
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
SOURCE = TOP / 'scripts/service'
STATE = '/var/lib/perf-user-data'
PATIENCE = 600


def read_request(path, request):
    """Returns the kind of store, the labels of the series, and the profile."""
    (series,) = request.pop('series')
    (sample,) = series.pop('samples')
    labels = series.pop('labels')
    profile = base64.b64decode(sample.pop('rawProfile'), validate=True)
    assert not (request or series or sample), 'unknown fields'

    kind = {'/push.v1.PusherService/Push': 'pyroscope', '/api/profiles/writeraw': 'parca'}[path]
    labels = {each['name']: each['value']
              for each in (labels['labels'] if kind == 'parca' else labels)}
    assert all(re.fullmatch(r'[a-zA-Z_]\w*', name) and value for name, value in labels.items())
    assert '__name__' in labels and (kind == 'parca' or 'service_name' in labels)
    return kind, labels, profile


class Store(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers['Content-Length']))
        self.server.tries += 1
        assert self.headers['Content-Type'] == 'application/json'
        kind, _, profile = read_request(self.path, json.loads(body))
        status = 503 if self.server.is_down else 400 if profile == b'bad' else 200
        if status == 200:
            self.server.got.append((kind, profile))
        self.send_response(status)
        self.send_header('Content-Length', '2')
        self.end_headers()
        self.wfile.write(b'{}')

    def log_message(self, *args):
        pass


class StoreTest(unittest.TestCase):
    def setUp(self):
        self.store = ThreadingHTTPServer(('127.0.0.1', 0), Store)
        self.store.is_down, self.store.tries, self.store.got = False, 0, []
        threading.Thread(target=self.store.serve_forever, daemon=True).start()
        self.addCleanup(self.store.server_close)
        self.addCleanup(self.store.shutdown)
        self.url = f'http://127.0.0.1:{self.store.server_port}'
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = {name: value for name, value in os.environ.items()
                    if not name.lower().endswith('_proxy')}


class Uploads(StoreTest):
    def profiles(self, *steps, **settings):
        settings = {'KEEP': '5', 'LABELS': '', 'STORE': 'Parca', 'URL': self.url + '/', 'CURL': '',
                    **settings}
        return subprocess.run([SOURCE / 'profiles', *steps], cwd=self.dir, text=True, check=False,
                              env={**self.env, **settings}, capture_output=True)

    def test_recipes(self):
        (self.dir / 'profile.pb.gz').write_bytes(profile := os.urandom(200000))
        text = (TOP / 'Documentation/recipes.md').read_text()
        for recipe in re.findall(r'^```sh\n(curl .*?)^```', text, re.M | re.S):
            subprocess.run(['bash', '-c', re.sub(r'http://localhost:\d+', self.url, recipe)],
                           cwd=self.dir, env=self.env, check=True, capture_output=True)
        self.assertEqual(self.store.got, [('pyroscope', profile), ('parca', profile)])

    def test_store_that_is_down_loses_nothing_within_the_bound(self):
        self.profiles()
        for number in range(8):
            (self.dir / f'profiles/{number}.pb.gz').write_text(str(number))
        (self.dir / 'profiles/6.pb.gz').write_text('bad')

        self.store.is_down = True
        self.assertIn('kept for another try', self.profiles('convert', 'upload').stderr)
        self.assertEqual(self.store.tries, 3)

        self.store.is_down = False
        for _ in range(2):
            self.profiles('convert', 'upload')
        self.assertEqual(self.store.got, [('parca', b'%d' % number) for number in (7, 5, 4, 3)])
        self.assertEqual(os.listdir(self.dir / 'profiles'), ['6.pb.gz'])

    def test_wrong_settings(self):
        self.assertIn('KEEP must be', self.profiles('convert', KEEP='0').stderr)
        self.assertIn('STORE must be', self.profiles('upload', STORE='other').stderr)
        self.assertIn('with a URL', self.profiles('upload', URL='').stderr)


class Units(StoreTest):
    """The guest's changes to its root are its own, so this installs the files where they belong."""

    def install(self):
        self.assertTrue(os.path.exists('/dev/guest-status'), 'this must run in a guest')
        for unit in SOURCE.glob('perf-user-data*'):
            shutil.copy(unit, self.dir)
        for target in 'sysinit', 'basic', 'timers', 'shutdown':
            (self.dir / f'{target}.target').write_text('[Unit]\nDefaultDependencies=no\n')
        (self.dir / 'test.target').write_text('[Unit]\nWants=perf-user-data.service work.service\n')
        (self.dir / 'work.service').write_text(
            '[Service]\nExecStart=/usr/bin/python3 -IS -c "def busy_work():\\n'
            ' while True: __import__(\'time\').sleep(0.01), sum(range(10**4))\\nbusy_work()"\n')
        (self.dir / 'service.d').mkdir()
        (self.dir / 'service.d/log.conf').write_text(
            f'[Service]\nStandardOutput=append:{self.dir}/log\nTimeoutSec={PATIENCE}\n'
            f'Environment=PERF_EXEC_PATH={os.environ["PERF_EXEC_PATH"]}\n'
            f'Environment=PATH={os.environ["PATH"]}\n')

        os.makedirs('/usr/lib/perf-user-data/libexec', exist_ok=True)
        shutil.copy(SOURCE / 'profiles', '/usr/lib/perf-user-data/libexec')
        if not os.path.exists('/usr/bin/perf-user-data'):
            os.symlink(shutil.which('perf'), '/usr/bin/perf-user-data')
        Path('/etc/default/perf-user-data').write_text(
            (SOURCE / 'default').read_text() + f'PERIOD=5s\nSTORE=pyroscope\nURL={self.url}\n')

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertIsNone(self.systemd.poll())
            if time.monotonic() > deadline:
                self.fail((self.dir / 'log').read_text())
            time.sleep(0.2)

    def test_records_converts_and_uploads(self):
        self.install()
        os.mkdir(cgroup := '/sys/fs/cgroup/service-test')
        self.store.is_down = True
        self.systemd = subprocess.Popen(
            ['sh', '-c', f'echo 0 >{cgroup}/cgroup.procs && exec unshare --pid --mount-proc '
             '--kill-child --cgroup sh -c "umount /sys/fs/cgroup && mount -t tmpfs none /run && '
             'mount -t cgroup2 none /sys/fs/cgroup && '
             'exec /lib/systemd/systemd --unit=test.target"'],
            env={'PATH': os.defpath, 'container': 'test', 'SYSTEMD_UNIT_PATH': str(self.dir),
                 'SYSTEMD_GENERATOR_PATH': '/nonexistent'}, stdin=subprocess.DEVNULL)
        self.addCleanup(self.systemd.wait)
        self.addCleanup(self.systemd.kill)

        self.wait_until(lambda: self.store.tries and len(glob.glob(f'{STATE}/profiles/*')) > 1)
        made = [Path(path).read_bytes() for path in glob.glob(f'{STATE}/profiles/*')]
        self.assertEqual(os.stat(STATE).st_mode & 0o777, 0o700)

        # What perf was writing when it was killed becomes a profile too, and perf starts again.
        def recorders():
            return Path(f'{cgroup}/system.slice/perf-user-data.service/cgroup.procs').read_text()

        self.wait_until(lambda: os.path.getsize(f'{STATE}/perf.data') > 10000)
        os.kill(killed := int(recorders()), signal.SIGKILL)
        self.wait_until(lambda: 'is not finished' in (self.dir / 'log').read_text())
        self.store.is_down = False
        self.wait_until(lambda: set(made) < {profile for _, profile in self.store.got} and
                        os.path.exists(f'{STATE}/perf.data'))
        self.assertNotIn(str(killed), recorders().split())

        strings = b''.join(gzip.decompress(profile) for _, profile in self.store.got)
        for expected in b'busy_work', b'\x0cwork.service', b'\x04unit':
            self.assertIn(expected, strings)
