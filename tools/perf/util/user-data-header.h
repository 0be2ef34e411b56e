/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_HEADER_H
#define __PERF_USER_DATA_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <linux/types.h>

#include "synthetic-events.h"

struct evlist;
struct perf_tool;
struct strbuf;

bool evlist__names_user_data(struct evlist *evlist);
int evlist__encode_user_data(struct evlist *evlist, struct strbuf *sb);
bool evlist__is_user_data_feature(struct evlist *evlist, u64 feat, const void *buf, size_t size);
int evlist__decode_user_data(struct evlist *evlist, u64 feat, const void *buf, size_t size);
void evlist__fprintf_user_data(struct evlist *evlist, FILE *fp);

int perf_event__synthesize_user_data(const struct perf_tool *tool, struct evlist *evlist,
				     perf_event__handler_t process);

#endif /* __PERF_USER_DATA_HEADER_H */
