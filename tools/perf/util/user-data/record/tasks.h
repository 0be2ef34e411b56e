/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_TASKS_H
#define __PERF_USER_DATA_RECORD_TASKS_H

#include <stdbool.h>
#include <stddef.h>

struct machine;
struct perf_tool;
union perf_event;

/* From now on, each side-band record of the whole machine goes to user_data_tasks__note(). */
void user_data_tasks__begin(void);
/* That no longer holds. This can be called at any time. */
void user_data_tasks__end(void);
bool user_data_tasks__are_kept(void);
void user_data_tasks__note(const union perf_event *event);

/* Pass @write the records that describe all cgroups and processes, for the start of a file. */
int user_data_tasks__write(const struct perf_tool *tool, struct machine *machine,
			   int (*write)(void *to, void *buf, size_t size), void *to);

#endif /* __PERF_USER_DATA_RECORD_TASKS_H */
