// SPDX-License-Identifier: GPL-2.0
/*
 * A file gets its schema with its header, at the end. In case that end never comes, each layout
 * also goes into the file as a spare copy, ahead of the samples that have it.
 */
#include <stdint.h>

#include "util/data.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/session.h"
#include "util/strbuf.h"
#include "user-data/feature.h"
#include "user-data/record/spare.h"

/* No layout has this id, so a schema that is stored with it has only its declarations. */
#define NO_LAYOUT	UINT32_MAX

static int write_layout(struct evlist *evlist, struct evsel *evsel, u32 id, spare_write_fn write,
			void *to)
{
	struct strbuf sb = STRBUF_INIT;
	int err = evlist__encode_user_data_layout(evlist, evsel, id, UINT32_MAX, &sb) ?:
		  spare_feature__write(HEADER_USER_DATA, sb.buf, sb.len, write, to);

	strbuf_release(&sb);
	return err;
}

int perf_session__write_spare_user_data(struct perf_session *session, bool *is_begun,
					spare_write_fn write, void *to)
{
	struct evlist *evlist = session->evlist;
	struct evsel *evsel;
	int err = 0;
	u32 id;

	if (session->data->is_pipe)
		return 0;

	evlist__for_each_entry(evlist, evsel) {
		if (err || !evlist__first_user_data(evlist, evsel))
			continue;

		/* A recording has only one schema. */
		if (!*is_begun)
			err = perf_session__write_spare_features(session, write, to) ?:
			      write_layout(evlist, evsel, NO_LAYOUT, write, to);
		*is_begun = true;

		while (!err && (id = userdata_schema__next_change(evsel->user_data)))
			err = write_layout(evlist, evsel, id, write, to);
	}
	return err;
}
