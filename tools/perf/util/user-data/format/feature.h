/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_FORMAT_FEATURE_H
#define __PERF_USER_DATA_FORMAT_FEATURE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "util/synthetic-events.h"

struct evlist;
struct evsel;
struct perf_tool;
struct strbuf;
struct user_data_desc;

bool evlist__names_user_data(struct evlist *evlist);
int evlist__encode_user_data(struct evlist *evlist, struct strbuf *sb);
bool evlist__is_user_data_feature(struct evlist *evlist, u64 feat, const void *buf, size_t size);
int evlist__decode_user_data(struct evlist *evlist, u64 feat, const void *buf, size_t size);
const struct user_data_desc *evlist__first_user_data(struct evlist *evlist, struct evsel *evsel);

void perf_event__synthesize_user_data(const struct perf_tool *tool, struct evlist *evlist,
				      perf_event__handler_t process);

#endif /* __PERF_USER_DATA_FORMAT_FEATURE_H */
