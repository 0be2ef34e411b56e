/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_MIGRATE_VERSIONS_H
#define __PERF_USER_DATA_MIGRATE_VERSIONS_H

#include "user-data/section.h"

struct evlist;

/* Is this HEADER_USER_DATA_OLD the user data of @evlist? Mainline perf uses that number too. */
bool user_data_section__is_first_format(struct evlist *evlist, const void *buf, size_t size);

/*
 * @old reads what follows the @version in a section of an earlier perf. Returns a reader
 * of the same in today's version, which is in @sb. That reader is bad if @old is damaged.
 */
struct section_reader user_data_section__migrate(struct section_reader old, u32 version,
						 struct strbuf *sb);

#endif /* __PERF_USER_DATA_MIGRATE_VERSIONS_H */
