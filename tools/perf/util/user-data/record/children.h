/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_CHILDREN_H
#define __PERF_USER_DATA_RECORD_CHILDREN_H

#include <stdbool.h>

#include "util/synthetic-events.h"

/* From now on, each side-band record of the profiled tasks goes to user_data_children__note(). */
void user_data_children__begin(void);
bool user_data_children__are_followed(void);
void user_data_children__note(const union perf_event *event);

/* Pass @process the records that describe those processes, for the start of a file. */
void user_data_children__synthesize(const struct perf_tool *tool, perf_event__handler_t process,
				    struct machine *machine, bool needs_mmap, bool mmap_data);

#endif /* __PERF_USER_DATA_RECORD_CHILDREN_H */
