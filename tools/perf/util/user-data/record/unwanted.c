// SPDX-License-Identifier: GPL-2.0
/*
 * The waits that perf record leaves out: those that have begun on a CPU which -C does not list,
 * and those in which perf itself holds the workload.
 */
#include <pthread.h>
#include <string.h>
#include <linux/kernel.h>
#include <perf/cpumap.h>

#include "util/record.h"
#include "util/sample.h"
#include "user-data/wait.h"
#include "user-data/record/clock.h"
#include "user-data/record/unwanted.h"

/* The sample of a stop is read long before perf has stopped the workload this many more times. */
#define MAX_STOPS	16384

/* A time at which perf was holding a thread. */
struct stop {
	u64	time;
	pid_t	tid;
};

static const struct record_opts *recording;
static struct perf_cpu_map *wanted_cpus;
static struct user_data_clock tracer_clock;

/* The last stops, in the order of their times. */
static pthread_mutex_t stops_lock = PTHREAD_MUTEX_INITIALIZER;
static struct stop stops[MAX_STOPS];
static size_t nr_stops;

void user_data_unwanted__begin(const struct record_opts *opts)
{
	recording = opts;
	if (opts->target.cpu_list)
		wanted_cpus = perf_cpu_map__new(opts->target.cpu_list);
}

void user_data_unwanted__end(void)
{
	user_data_clock__exit(&tracer_clock);
	recording = NULL;
	perf_cpu_map__put(wanted_cpus);
	wanted_cpus = NULL;
	nr_stops = 0;
}

void user_data_unwanted__add(pid_t tid)
{
	u64 time = recording ? user_data_clock__read(&tracer_clock, recording) : 0;

	if (!time)
		return;

	pthread_mutex_lock(&stops_lock);
	stops[nr_stops++ % MAX_STOPS] = (struct stop) { time, tid };
	pthread_mutex_unlock(&stops_lock);
}

bool user_data_unwanted__are_possible(void)
{
	return wanted_cpus || READ_ONCE(nr_stops);
}

static bool spans_stop(const struct perf_sample *sample)
{
	bool found = false;

	pthread_mutex_lock(&stops_lock);
	for (size_t age = 1; !found && age <= min_t(size_t, nr_stops, MAX_STOPS); age++) {
		const struct stop *stop = &stops[(nr_stops - age) % MAX_STOPS];

		if (stop->time + sample->weight < sample->time)
			break;
		found = stop->tid == (pid_t)sample->tid && stop->time <= sample->time;
	}
	pthread_mutex_unlock(&stops_lock);
	return found;
}

bool user_data_unwanted__has(const struct evsel *evsel, const struct perf_sample *sample)
{
	if (!evsel__samples_waits(evsel))
		return false;

	return (wanted_cpus &&
		!perf_cpu_map__has(wanted_cpus, (struct perf_cpu) { sample->cpu })) ||
	       spans_stop(sample);
}
