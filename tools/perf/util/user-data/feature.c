// SPDX-License-Identifier: GPL-2.0
/*
 * HEADER_USER_DATA, which stores the schema of each event that has user data.
 * Documentation/perf.data-file-format.txt gives the layout.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "user-data/feature.h"
#include "user-data/migrate/programs.h"
#include "user-data/migrate/versions.h"
#include "user-data/section.h"

void evsel__set_user_data(struct evsel *evsel, struct userdata_schema *schema)
{
	userdata_schema__get(schema);
	userdata_schema__put(evsel->user_data);
	userdata_schema__put(evsel->unnamed_user_data);
	user_data_programs__delete(evsel->user_data_programs);
	evsel->user_data = schema;
	evsel->unnamed_user_data = NULL;
	evsel->user_data_programs = NULL;
}

/* An event can lose its fields after it was given names for them. */
static const struct userdata_schema *stored_schema(struct evsel *evsel)
{
	bool fits = evsel->user_data && userdata_schema__fits(evsel->user_data, &evsel->core.attr);

	return fits ? evsel->user_data : NULL;
}

const struct userdata_schema *evlist__first_user_data(struct evlist *evlist, struct evsel *evsel)
{
	const struct userdata_schema *schema = stored_schema(evsel);
	struct evsel *pos;

	evlist__for_each_entry(evlist, pos) {
		if (!schema || pos == evsel)
			break;
		if (stored_schema(pos) == schema)
			return NULL;
	}
	return schema;
}

static u32 count_schemas(struct evlist *evlist)
{
	struct evsel *evsel;
	u32 nr = 0;

	evlist__for_each_entry(evlist, evsel)
		nr += !!evlist__first_user_data(evlist, evsel);
	return nr;
}

bool evlist__names_user_data(struct evlist *evlist)
{
	return count_schemas(evlist);
}

/* Write the schema of @first with its layout @id, or for 0 with all, to make under @max bytes. */
static void put_schema(struct section_writer *w, struct evlist *evlist, struct evsel *first, u32 id,
		       size_t max)
{
	u32 nr_events = 0, position = 0;
	struct userdata_error error;
	struct evsel *evsel;
	void *data = NULL;
	ssize_t size;

	evlist__for_each_entry(evlist, evsel)
		nr_events += stored_schema(evsel) == first->user_data;
	section__put_int(w, nr_events, 4);

	evlist__for_each_entry(evlist, evsel) {
		if (stored_schema(evsel) == first->user_data)
			section__put_int(w, position, 4);
		position++;
	}

	user_data_programs__put(first->user_data_programs, w);

	/* Leave room for the size of the block, and for padding. */
	max -= min(max, w->sb->len + sizeof(u32) + sizeof(u64));
	size = userdata_schema__store(first->user_data, id, max, &data, &error);
	if (size >= 0)
		section__put_block(w, data, size);
	else
		w->err = size == USERDATA_ERR_TOO_BIG ? -E2BIG : -ENOMEM;
	free(data);
}

static void put_head(struct section_writer *w, u32 nr_schemas)
{
	section__put_bytes(w, USER_DATA_MAGIC, USER_DATA_MAGIC_SIZE);
	section__put_int(w, USER_DATA_VERSION, 4);
	section__put_int(w, nr_schemas, 4);
}

static int put_end(struct section_writer *w)
{
	section__put_int(w, 0, -w->sb->len % sizeof(u64));
	return w->err;
}

int evlist__encode_user_data(struct evlist *evlist, struct strbuf *sb)
{
	struct section_writer w = { .sb = sb };
	u32 nr = count_schemas(evlist);
	struct evsel *evsel;

	if (!nr)
		return -ENODATA;

	put_head(&w, nr);
	evlist__for_each_entry(evlist, evsel) {
		if (evlist__first_user_data(evlist, evsel))
			put_schema(&w, evlist, evsel, 0, UINT32_MAX);
	}
	return put_end(&w);
}

int evlist__encode_user_data_layout(struct evlist *evlist, struct evsel *evsel, u32 id, size_t max,
				    struct strbuf *sb)
{
	struct section_writer w = { .sb = sb };

	put_head(&w, 1);
	put_schema(&w, evlist, evsel, id, max);
	return put_end(&w);
}

static int send_layout(const struct perf_tool *tool, struct evlist *evlist, struct evsel *evsel,
		       u32 id, perf_event__handler_t process)
{
	struct perf_record_header_feature head = {
		.header.type	= PERF_RECORD_HEADER_FEATURE,
		.feat_id	= HEADER_USER_DATA,
	};
	struct strbuf sb = STRBUF_INIT;
	int err = strbuf_add(&sb, &head, sizeof(head)) ?:
		  evlist__encode_user_data_layout(evlist, evsel, id, PERF_SAMPLE_MAX_SIZE, &sb);

	if (!err) {
		union perf_event *event = (union perf_event *)sb.buf;

		event->header.size = sb.len;
		err = process(tool, event, NULL, NULL);
	}
	strbuf_release(&sb);
	return err;
}

void perf_event__synthesize_user_data(const struct perf_tool *tool, struct evlist *evlist,
				      perf_event__handler_t process)
{
	struct evsel *evsel;
	u32 id;

	evlist__for_each_entry(evlist, evsel) {
		while (evsel->user_data && (id = userdata_schema__next_change(evsel->user_data))) {
			if (send_layout(tool, evlist, evsel, id, process) == -E2BIG)
				pr_err("The names of the user data do not fit in a pipe record: %s\n",
				       "write to a file.");
		}
	}
}

static struct evsel *get_event(struct section_reader *r, struct evlist *evlist)
{
	u32 position = section__get_int(r, 4);
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!position-- && !r->bad)
			return evsel;
	}
	return NULL;
}

/* A pipe repeats the feature with more layouts or keys, which go to the schema that there is. */
static bool get_schema(struct section_reader *r, struct evlist *evlist)
{
	u32 nr_events = section__get_int(r, 4);
	struct section_reader events = *r, first = *r, programs, stored;
	struct evsel *evsel = get_event(&first, evlist);
	struct userdata_schema *schema;
	struct userdata_error error;
	bool good;

	section__get_bytes(r, (size_t)nr_events * sizeof(u32));
	programs = section__get_block(r);
	stored = section__get_block(r);
	if (r->bad || !nr_events || !evsel)
		return false;

	schema = userdata_schema__get(evsel->user_data);
	good = !userdata_schema__load(&schema, &evsel->core.attr, stored.pos,
				      stored.end - stored.pos, &error);

	while (good && nr_events--) {
		evsel = get_event(&events, evlist);
		good = evsel && userdata_schema__fits(schema, &evsel->core.attr);
		if (good && !evsel->user_data) {
			evsel__set_user_data(evsel, schema);
			good = user_data_programs__get(&evsel->user_data_programs, programs);
		}
	}

	userdata_schema__put(schema);
	return good;
}

/* Leave the rest of the recording usable, without showing bytes that may be garbage. */
static int hide_all_values(struct evlist *evlist)
{
	struct userdata_schema *empty = userdata_schema__of_fields(&(struct perf_event_attr) { });
	struct evsel *evsel;

	if (!empty)
		return -ENOMEM;

	evlist__for_each_entry(evlist, evsel)
		evsel__set_user_data(evsel, empty);
	userdata_schema__put(empty);
	return 0;
}

bool evlist__is_user_data_feature(struct evlist *evlist, u64 feat, const void *buf, size_t size)
{
	if (feat == HEADER_USER_DATA_OLD)
		return user_data_section__is_first_format(evlist, buf, size);

	return feat == HEADER_USER_DATA && size >= USER_DATA_MAGIC_SIZE &&
	       !memcmp(buf, USER_DATA_MAGIC, USER_DATA_MAGIC_SIZE);
}

int evlist__decode_user_data(struct evlist *evlist, u64 feat, const void *buf, size_t size)
{
	struct section_reader r = { .pos = buf, .end = buf + size, .bad = !evlist };
	struct strbuf migrated = STRBUF_INIT;
	u32 version;

	if (!evlist__is_user_data_feature(evlist, feat, buf, size)) {
		pr_debug("feature %" PRIu64 " is not user data, continuing...\n", feat);
		return 0;
	}

	if (feat == HEADER_USER_DATA)
		section__get_bytes(&r, USER_DATA_MAGIC_SIZE);

	version = section__get_int(&r, 4);
	if (version > USER_DATA_VERSION) {
		pr_warning("Ignoring user data of version %u. Please update perf tool.\n", version);
		return hide_all_values(evlist);
	}

	if (version < USER_DATA_VERSION)
		r = user_data_section__migrate(r, version, &migrated);

	for (u32 nr = section__get_int(&r, 4); nr && !r.bad; nr--)
		r.bad = !get_schema(&r, evlist);

	strbuf_release(&migrated);
	if (r.bad)
		pr_err("Invalid HEADER_USER_DATA: the names of the user data are damaged.\n");
	return r.bad ? -EINVAL : 0;
}
