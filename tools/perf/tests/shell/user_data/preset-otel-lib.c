// SPDX-License-Identifier: GPL-2.0
__thread void *otel_thread_ctx_v1;

void attach(void *record)
{
	otel_thread_ctx_v1 = record;
}
