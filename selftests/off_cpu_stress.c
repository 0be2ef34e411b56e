// SPDX-License-Identifier: GPL-2.0
/*
 * Ask for the ongoing waits of tasks that keep forking, executing, moving and exiting; see
 * churn.c. A sample must never have another task's values. PERF_SEED seeds the tasks.
 */

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "churn.h"
#include "util.h"
#include "waits.h"

#define MAX_CPUS	8
#define ROUNDS		20
#define CALLS		25

static unsigned long own_values;

static void drain(struct ring *ring)
{
	struct sample s;

	while (ring_next(ring, &s)) {
		for (int i = 0; i < 3; i++) {
			__u64 value = field_u64(&s, i);

			/* Other programs have anything there, but not our mark. */
			if (field_of(&s, i).res.status || value >> 32 != CHURN_MARK)
				continue;
			if (value != CHURN_ID(i < 2 ? s.tid : s.pid))
				fail("field %d of thread %u/%u is %#llx", i, s.pid, s.tid, value);
			own_values++;
		}
	}
}

/* Each CPU has an event for all tasks, and one that a worker's new tasks inherit. */
static void run_round(int nr_cpus, pid_t worker)
{
	struct perf_event_attr attr = { OFF_CPU(100000) };
	struct ring rings[2 * MAX_CPUS];

	churn_fields(attr.sample_user_data, false);
	for (int i = 0; i < 2 * nr_cpus; i++) {
		attr.inherit = i % 2;
		ring_open(&rings[i], &attr, attr.inherit ? worker : -1, i / 2);
	}

	for (int call = 0; call < CALLS; call++) {
		struct ring *ring = &rings[random() % (2 * nr_cpus)];

		check(!ioctl(ring->fd, PERF_EVENT_IOC_SAMPLE_WAITS, 0) || errno == EAGAIN);
		drain(ring);
		usleep(random() % 2000);
	}

	for (int i = 0; i < 2 * nr_cpus; i++) {
		drain(&rings[i]);
		ring_close(&rings[i]);
	}
}

int main(int argc, char **argv)
{
	int nr_cpus = MIN(sysconf(_SC_NPROCESSORS_ONLN), MAX_CPUS);
	pid_t workers[CHURN_WORKERS];

	if (argc > 1)
		return churn_after_exec();

	need_root();
	ksft_print_header();
	ksft_set_plan(1);
	srandom(env_number("PERF_SEED", 1));

	for (int i = 0; i < CHURN_WORKERS; i++)
		workers[i] = churn_start(random(), false);
	for (int round = 0; round < ROUNDS; round++)
		run_round(nr_cpus, workers[round % CHURN_WORKERS]);
	for (int i = 0; i < CHURN_WORKERS; i++)
		kill_child(workers[i]);

	ksft_print_msg("%lu values were their task's own\n", own_values);
	ksft_test_result(own_values, "changing tasks\n");
	ksft_finished();
}
