// SPDX-License-Identifier: GPL-2.0
// Marks in spans of dd-trace, each of which prints its span id; then two spans that work.
const { AsyncLocalStorage } = require('async_hooks');
const fs = require('fs');

// With no agent, and nothing that would look for one.
const tracer = require('dd-trace').init({
	experimental: { exporter: 'log' },
	plugins: false,
	remoteConfig: { enabled: false },
	startupLogs: false,
});
const print = text => fs.writeSync(1, `${text}\n`);
const pause = () => new Promise(setImmediate);
const now = () => (used => used.user + used.system)(process.cpuUsage());

function mark() {
	const span = tracer.scope().active();

	try {
		fs.mkdirSync('/dev/null/mark');
	} catch {
		print(`span_id=${span ? span.context().toSpanId(true) : '[null]'}`);
	}
}

// Other storages come first in V8's table, and make it grow.
function among(others, work) {
	return others ? new AsyncLocalStorage().run({ secret: ['SECRET'] },
						     () => among(others - 1, work)) : work();
}

async function work(micros) {
	let used = 0;

	for (let i = 0; i < 16; i++) {
		const start = now();

		while (now() < start + micros);
		used += now() - start;
		await pause();
	}
	return [used, tracer.scope().active().context().toSpanId(true)];
}

async function main() {
	fs.writeSync(2, 'ready\n');
	fs.readSync(0, Buffer.alloc(1));

	mark();
	for (const others of [0, 1, 3, 7])
		await among(others, () => tracer.trace('request', async () => {
			mark();
			await pause();
			tracer.trace('child', mark);
			mark();
		}));

	const [a, b] = await Promise.all([tracer.trace('heavy', () => work(75000)),
					  tracer.trace('light', () => work(25000))]);
	print(`ids ${a[1]} ${b[1]}\n${a[0]} ${b[0]}`);
}

main();
