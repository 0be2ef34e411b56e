/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_HEADER_H
#define __PERF_USER_DATA_HEADER_H

#include <stddef.h>
#include <stdio.h>

#include "synthetic-events.h"

struct evlist;
struct perf_tool;
struct strbuf;

int evlist__encode_user_data(struct evlist *evlist, struct strbuf *sb);
int evlist__decode_user_data(struct evlist *evlist, const void *buf, size_t size);
void evlist__fprintf_user_data(struct evlist *evlist, FILE *fp);

int perf_event__synthesize_user_data(const struct perf_tool *tool, struct evlist *evlist,
				     perf_event__handler_t process);

#endif /* __PERF_USER_DATA_HEADER_H */
