/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_MAPPINGS_H
#define __PERF_USER_DATA_PROGRAM_MAPPINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <linux/types.h>

struct user_data_mapping {
	u64	start, end;
	u32	maj, min;
	u64	ino;
	bool	is_code;
	char	*name;
};

/* All of /proc/PID/maps, in order. */
struct user_data_mappings {
	size_t				nr;
	struct user_data_mapping	*all;
};

/* Returns 0 or a negative errno. Either way, @mappings needs __exit(). */
int user_data_mappings__read(struct user_data_mappings *mappings, pid_t pid);
/* The one that has @addr, or NULL. */
const struct user_data_mapping *user_data_mappings__find(const struct user_data_mappings *mappings,
							 u64 addr);
void user_data_mappings__exit(struct user_data_mappings *mappings);

#endif /* __PERF_USER_DATA_PROGRAM_MAPPINGS_H */
