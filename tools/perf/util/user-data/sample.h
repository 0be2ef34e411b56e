/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_SAMPLE_H
#define __PERF_USER_DATA_SAMPLE_H

#include <userdata.h>
#include <linux/types.h>

struct perf_sample;
union perf_event;

/* Room for the user data of any sample. */
struct user_data_copy {
	u64	words[(1 << 16) / sizeof(u64)];
};

void perf_event_attr__swap_user_data(struct perf_event_attr *attr);
/* Returns the size of the user data at @data. That is past @end if the sample is too short. */
size_t perf_event_attr__user_data_size(const struct perf_event_attr *attr, const void *data,
				       const void *end, bool swapped);

/*
 * Returns the user data of @sample, with the kernel's structures in this machine's byte order
 * and the program's bytes as they were. If the recording is swapped, the result is in @copy.
 */
const void *perf_sample__user_data(const struct perf_sample *sample, struct user_data_copy *copy);
/* Returns the bytes of field @index and gives their @result, or NULL if there is no such field. */
const void *perf_sample__user_data_field(const struct perf_sample *sample, unsigned int index,
					 struct perf_user_data_result *result,
					 struct user_data_copy *copy);
void perf_sample__dump_user_data(const struct perf_sample *sample);

/* The same for what a PERF_RECORD_USER_DATA has after its header. Returns NULL if it is damaged. */
const struct perf_user_data_record *
perf_event__user_data_record(const union perf_event *event, bool swapped,
			     struct user_data_copy *copy);
void perf_user_data_record__dump(const struct perf_user_data_record *record);

#endif /* __PERF_USER_DATA_SAMPLE_H */
