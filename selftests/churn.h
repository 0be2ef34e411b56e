/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks that keep forking, executing and remapping. Their planted values are their IDs, or 0. */
#ifndef _PERF_EVENTS_CHURN_H
#define _PERF_EVENTS_CHURN_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

#define CHURN_WORKERS	2
#define CHURN_MARK	0x5eed1d5aULL
#define CHURN_ID(id)	(CHURN_MARK << 32 | (id))

/* Fill in two fields that lead to the thread's ID and one to the process's. */
void churn_fields(struct perf_user_data_field *fields, bool use_gs);

/*
 * Fill in a description whose items are the thread's ID, twice, and the
 * process's. Returns how many nodes it has.
 */
unsigned int churn_nodes(struct perf_user_data_node *nodes);

/* Start a process, which runs until it is killed. It may have @secret memory. */
pid_t churn_start(unsigned int seed, bool secret);
/* It executes this program anew with an argument; main() must then call this. */
int churn_after_exec(void);

#endif /* _PERF_EVENTS_CHURN_H */
