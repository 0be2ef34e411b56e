/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_PROCESS_H
#define __PERF_USER_DATA_REPORT_PROCESS_H

#include <stdbool.h>
#include <linux/types.h>

struct evlist;
struct user_data_program;
union perf_event;

bool evlist__has_user_data_programs(struct evlist *evlist);
int evlist__track_user_data(struct evlist *evlist, const union perf_event *event);
bool user_data_program__runs_in(const struct user_data_program *program, u32 pid);

#endif /* __PERF_USER_DATA_REPORT_PROCESS_H */
