/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_FEATURE_H
#define __PERF_USER_DATA_FEATURE_H

#include <userdata.h>
#include <linux/types.h>

#include "util/synthetic-events.h"

struct evlist;
struct evsel;
struct perf_tool;
struct strbuf;

/* Give @evsel a reference to @schema, which may be NULL. The attr is left alone. */
void evsel__set_user_data(struct evsel *evsel, struct userdata_schema *schema);
/* Returns the schema of @evsel, unless an event before it in @evlist has the same. */
const struct userdata_schema *evlist__first_user_data(struct evlist *evlist, struct evsel *evsel);

/* Is there anything to store? */
bool evlist__names_user_data(struct evlist *evlist);
/* Append the contents of the feature to @sb. Returns -ENODATA if there is nothing to store. */
int evlist__encode_user_data(struct evlist *evlist, struct strbuf *sb);
/* The same for only the layout @id of the schema of @evsel. @sb stays under @max bytes. */
int evlist__encode_user_data_layout(struct evlist *evlist, struct evsel *evsel, u32 id, size_t max,
				    struct strbuf *sb);
/* Does header feature @feat, with these contents, name the user data of @evlist? */
bool evlist__is_user_data_feature(struct evlist *evlist, u64 feat, const void *buf, size_t size);
int evlist__decode_user_data(struct evlist *evlist, u64 feat, const void *buf, size_t size);

/*
 * Send down a pipe the layouts that are new, or have more keys. Once a round is soon enough,
 * since a reader holds each sample back for one round.
 */
void perf_event__synthesize_user_data(const struct perf_tool *tool, struct evlist *evlist,
				      perf_event__handler_t process);

#endif /* __PERF_USER_DATA_FEATURE_H */
