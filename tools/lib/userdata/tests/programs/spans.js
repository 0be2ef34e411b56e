// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
// The main thread is in a span of dd-trace, which has no agent and looks for none.
const fs = require('fs');
const tracer = require('dd-trace').init({
	experimental: { exporter: 'log' },
	plugins: false,
	remoteConfig: { enabled: false },
	startupLogs: false,
});

tracer.trace('request', () => tracer.trace('child', span => {
	const text = Buffer.alloc(2 << 20);
	const trace = span.context().toTraceId(true), id = span.context().toSpanId(true);

	text.write(`${process.pid} trace_id=${trace} span_id=${id}*\n`);
	fs.writeSync(fs.openSync('1', 'w'), text);
}));
