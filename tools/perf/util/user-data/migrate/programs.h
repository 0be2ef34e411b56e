/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_MIGRATE_PROGRAMS_H
#define __PERF_USER_DATA_MIGRATE_PROGRAMS_H

#include "user-data/section.h"

struct evlist;
struct user_data_programs;
union perf_event;

/* Read a string of versions 1 to 5, which has its size before it. Returns "" on failure. */
const char *user_data_section__get_string(struct section_reader *r);
/* Copy the table of programs in such a section. Returns how many it has. */
u32 user_data_programs__copy(struct section_reader *from, struct section_writer *to);

/* Load the @block of today's section that has such a table. An empty block leaves NULL. */
bool user_data_programs__get(struct user_data_programs **programs, struct section_reader block);

/* In the rest, @programs may be NULL. */
void user_data_programs__put(const struct user_data_programs *programs, struct section_writer *w);
void user_data_programs__delete(struct user_data_programs *programs);

/* Returns the path of the program that value @index was resolved in, or NULL. */
const char *user_data_programs__path(const struct user_data_programs *programs, unsigned int index);
/* Returns a bit for each value that was resolved in a program which @pid does not run now. */
u64 user_data_programs__others(const struct user_data_programs *programs, u32 pid);

/* Call this with every event but samples, in order of time. */
int evlist__track_user_data(struct evlist *evlist, const union perf_event *event);
bool evlist__has_user_data_programs(struct evlist *evlist);

#endif /* __PERF_USER_DATA_MIGRATE_PROGRAMS_H */
