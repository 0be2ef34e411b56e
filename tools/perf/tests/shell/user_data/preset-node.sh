#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# preset-node.sh PREFIX/bin/node: run preset-node.js with the dd-trace under PREFIX, and no agent.

export NODE_PATH="${1%/bin/node}/lib/node_modules" DD_TRACE_OTEL_CTX_ENABLED=true
export DD_INSTRUMENTATION_TELEMETRY_ENABLED=false DD_REMOTE_CONFIGURATION_ENABLED=false
export DD_CRASHTRACKING_ENABLED=false DD_TRACE_AGENT_URL=unix:///dev/null/no-agent

case $("$1" --version) in
v22.*)
	exec "$1" --experimental-async-context-frame "${0%.sh}.js" ;;
*)
	exec "$1" "${0%.sh}.js" ;;
esac
