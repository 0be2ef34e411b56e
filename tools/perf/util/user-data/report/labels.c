// SPDX-License-Identifier: GPL-2.0
/*
 * Only samples have the keys of labels, so this reads a file once before its report, to find
 * them.
 */
#include <linux/err.h>
#include <linux/kernel.h>

#include "util/compress.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/ordered-events.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/tool.h"
#include "user-data/report/labels.h"
#include "user-data/report/value.h"

struct reader {
	struct perf_tool		tool;
	ordered_events__deliver_t	deliver;
	userdata_value_fn		cb;
	void				*arg;
	const bool			*done;
};

bool user_data_labels__can_look_ahead(struct evlist *evlist, const struct perf_data *file)
{
	/* Only samples that have a time go through the queue. */
	return file && !file->is_pipe && !dump_trace &&
	       (evlist__combined_sample_type(evlist) & PERF_SAMPLE_TIME);
}

static int deliver(struct ordered_events *oe, struct ordered_event *event)
{
	struct perf_session *session = container_of(oe, struct perf_session, ordered_events);
	const struct reader *r = container_of(session->tool, const struct reader, tool);
	struct perf_sample sample;

	if (event->event->header.type != PERF_RECORD_SAMPLE)
		return r->deliver(oe, event);

	perf_sample__init(&sample, /*all=*/false);
	if (!evlist__parse_sample(session->evlist, event->event, &sample))
		perf_sample__walk_user_data(&sample, r->cb, r->arg);
	perf_sample__exit(&sample);

	session_done = *r->done;
	return 0;
}

int user_data_labels__look_ahead(const struct perf_data *file, userdata_value_fn cb, void *arg,
				 const bool *done)
{
	struct perf_data data = {
		.path	= file->path,
		.mode	= PERF_DATA_MODE_READ,
		.force	= file->force,
	};
	struct reader r = { .cb = cb, .arg = arg, .done = done };
	struct perf_session *session;
	int err;

	perf_tool__init(&r.tool, /*ordered_events=*/true);
	r.tool.no_warn = true;
	session = perf_session__new(&data, &r.tool);
	if (IS_ERR(session))
		return PTR_ERR(session);

	r.deliver = session->ordered_events.deliver;
	session->ordered_events.deliver = deliver;
	err = zstd_init(&session->zstd_data, 0) ?: perf_session__process_events(session);
	session_done = 0;

	zstd_fini(&session->zstd_data);
	perf_session__delete(session);
	return err;
}
