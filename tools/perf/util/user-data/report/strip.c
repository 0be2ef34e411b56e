// SPDX-License-Identifier: GPL-2.0
/* Taking user data out of a recording, for tools that do not know it. */
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>

#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "user-data/feature.h"
#include "user-data/report/strip.h"

/* PERF_RECORD_BPF_METADATA, which not every version has. */
#define RECORD_BPF_METADATA	84

static void strip_attr(struct perf_event_attr *attr)
{
	attr->sample_type &= ~(u64)PERF_SAMPLE_USER_DATA;
	memset(attr->sample_user_data, 0, sizeof(attr->sample_user_data));
}

/* Strip the attrs for the header of a file. The samples of @evlist cannot be parsed afterwards. */
void evlist__strip_user_data(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		strip_attr(&evsel->core.attr);
		evsel__set_user_data(evsel, NULL);
	}
}

/* Strip the attr in the @size bytes at @pos, and return the size that it needs now. */
static u32 strip_stored_attr(void *pos, u32 size)
{
	struct perf_event_attr attr = { };

	if (size < PERF_ATTR_SIZE_VER5 || size > sizeof(attr))
		return size;

	memcpy(&attr, pos, size);
	strip_attr(&attr);
	attr.size = min(size, perf_event_attr__file_size(&attr));
	memcpy(pos, &attr, size);
	return attr.size;
}

static void strip_attr_event(union perf_event *event)
{
	void *attr = &event->attr.attr, *end = (void *)event + event->header.size;
	u32 old_size = event->attr.attr.size, new_size;

	if (old_size > end - attr)
		return;

	new_size = strip_stored_attr(attr, old_size);
	memmove(attr + new_size, attr + old_size, end - attr - old_size);
	event->header.size -= old_size - new_size;
}

static u32 u32_at(const void *pos)
{
	u32 val;

	memcpy(&val, pos, sizeof(val));
	return val;
}

/* Each attr keeps its room here, as this feature's readers skip what they do not know. */
static void strip_event_desc(union perf_event *event)
{
	void *base = event;
	u64 pos = sizeof(event->feat) + 2 * sizeof(u32);
	u32 nr_events, attr_size;

	if (pos > event->header.size)
		return;

	nr_events = u32_at(event->feat.data);
	attr_size = u32_at(event->feat.data + sizeof(u32));

	/*
	 * Each event has an attr, the number of its ids, the length of its name, the name and
	 * the ids.
	 */
	while (nr_events-- && pos + attr_size + 2 * sizeof(u32) <= event->header.size) {
		strip_stored_attr(base + pos, attr_size);
		pos += attr_size;
		pos += 2 * sizeof(u32) + (u64)u32_at(base + pos) * sizeof(u64) +
		       u32_at(base + pos + sizeof(u32));
	}
}

static union perf_event *copy_event(const union perf_event *event)
{
	static char copy[PERF_SAMPLE_MAX_SIZE] __aligned(8);

	return memcpy(copy, event, event->header.size);
}

/*
 * Returns what to write in place of @event: itself, a copy that lasts until
 * the next call, or NULL for nothing. @evlist must not have been stripped.
 * A sample ends with @size bytes of user data; it may have been rewritten, and
 * then cannot be parsed again.
 */
union perf_event *perf_event__strip_user_data(union perf_event *event, struct evlist *evlist,
					      size_t size)
{
	struct evsel *evsel;

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		evsel = evlist__event2evsel(evlist, event);
		if (evsel && (evsel->core.attr.sample_type & PERF_SAMPLE_USER_DATA) &&
		    size + sizeof(event->header) <= event->header.size) {
			event = copy_event(event);
			event->header.size -= size;
		}
		break;
	case PERF_RECORD_HEADER_ATTR:
		event = copy_event(event);
		strip_attr_event(event);
		break;
	case PERF_RECORD_HEADER_FEATURE:
		if (event->header.size > sizeof(event->feat) &&
		    evlist__is_user_data_feature(evlist, event->feat.feat_id, event->feat.data,
						 event->header.size - sizeof(event->feat)))
			return NULL;

		if (event->feat.feat_id == HEADER_EVENT_DESC) {
			event = copy_event(event);
			strip_event_desc(event);
		}
		break;
	default:
		break;
	}
	return event;
}

/*
 * Is @event a record that Linux 6.1 did not have? perf skips a feature of a file that it does
 * not know, but stops at an unknown record. These records can be dropped: they describe the
 * machine or its BPF programs, or mark the end of the features with a number that differs
 * from version to version.
 */
bool perf_event__stops_older_perf(const union perf_event *event)
{
	return event->header.type == RECORD_BPF_METADATA ||
	       (event->header.type == PERF_RECORD_HEADER_FEATURE &&
		event->header.size >= sizeof(event->feat) && event->feat.feat_id > HEADER_PMU_CAPS);
}
