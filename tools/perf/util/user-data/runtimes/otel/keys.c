// SPDX-License-Identifier: GPL-2.0
/*
 * An OpenTelemetry thread context names its attributes by an index into a list
 * that the process publishes some time after it has started, may add to, and
 * takes with it when it exits. Nothing announces that, so a thread polls.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mutex.h"
#include "util/target.h"
#include "user-data/format/desc.h"
#include "user-data/program/pids.h"
#include "user-data/runtimes/otel/context.h"
#include "user-data/runtimes/otel/keys.h"

/* Often at first, for programs that are soon over. */
#define FIRST_PAUSE_US	1000
#define LAST_PAUSE_US	100000
/* Searching /proc for publishers takes at most one part in this many of the time. */
#define SEARCH_SHARE	50

struct publisher {
	struct list_head	list;
	pid_t			pid;
	struct otel_context	context;
};

/**
 * struct otel_keys - the state of the polling
 * @value: gets the names; only otel_keys__update() touches it
 * @exe: the program to look for if there are no @roots, or %NULL for any
 * @roots: the processes that are profiled, along with their descendants
 * @publishers: the processes that have a context
 * @thread: polls
 * @running: whether it could be started
 * @lock: between @thread and the main one
 * @stop: tells @thread to end
 * @changed: @names has news for @value
 * @conflict: two processes gave one index different names
 * @schema: a schema that is not known, if any was seen
 * @nr_names: entries in @names
 * @names: by index; %NULL if there is no single usable name
 */
struct otel_keys {
	struct user_data_value	*value;
	const char		*exe;
	struct user_data_pids	roots;
	struct list_head	publishers;
	pthread_t		thread;
	bool			running;
	/* Protects all that follows. */
	struct mutex		lock;
	bool			stop;
	bool			changed;
	bool			conflict;
	char			schema[OTEL_SCHEMA_SIZE];
	unsigned int		nr_names;
	char			*names[OTEL_MAX_KEYS];
};

static void merge(struct otel_keys *keys, const struct otel_context *context)
{
	bool known = otel_context__schema_is_known(context);

	mutex_lock(&keys->lock);
	if (!known && context->schema[0])
		memcpy(keys->schema, context->schema, sizeof(keys->schema));

	for (unsigned int i = 0; known && i < context->nr_keys; i++) {
		const char *key = context->keys[i];

		if (i == keys->nr_names) {
			if (key[0] && strlen(key) <= USER_DATA_MAX_NAME)
				keys->names[i] = strdup(key);
			keys->nr_names++;
			keys->changed = true;
		} else if (keys->names[i] && strcmp(keys->names[i], key)) {
			zfree(&keys->names[i]);
			keys->conflict = true;
			keys->changed = true;
		}
	}
	mutex_unlock(&keys->lock);
}

/* Frees @publisher if it has no context, or none any more. */
static void poll_publisher(struct otel_keys *keys, struct publisher *publisher)
{
	if (otel_context__refresh(&publisher->context, publisher->pid))
		merge(keys, &publisher->context);
	if (publisher->context.addr)
		return;

	list_del(&publisher->list);
	otel_context__exit(&publisher->context);
	free(publisher);
}

static void try_process(struct otel_keys *keys, pid_t pid)
{
	struct publisher *publisher;

	list_for_each_entry(publisher, &keys->publishers, list) {
		if (publisher->pid == pid)
			return;
	}

	publisher = zalloc(sizeof(*publisher));
	if (!publisher)
		return;

	publisher->pid = pid;
	list_add(&publisher->list, &keys->publishers);
	poll_publisher(keys, publisher);
}

static void poll_known(struct otel_keys *keys)
{
	struct publisher *publisher, *next;

	list_for_each_entry_safe(publisher, next, &keys->publishers, list)
		poll_publisher(keys, publisher);

	if (keys->roots.nr)
		try_process(keys, keys->roots.pids[0]);
}

static void search(struct otel_keys *keys)
{
	struct user_data_pids pids = { };

	for (unsigned int i = 0; i < keys->roots.nr; i++)
		user_data_pids__add(&pids, keys->roots.pids[i]);

	if (pids.nr)
		user_data_pids__add_descendants(&pids);
	else
		user_data_pids__add_all(&pids);

	if (keys->exe)
		user_data_pids__keep_running(&pids, keys->exe);

	for (unsigned int i = 0; i < pids.nr; i++)
		try_process(keys, pids.pids[i]);
	user_data_pids__exit(&pids);
}

static u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static bool should_stop(struct otel_keys *keys)
{
	bool stop;

	mutex_lock(&keys->lock);
	stop = keys->stop;
	mutex_unlock(&keys->lock);
	return stop;
}

static void *watch(void *data)
{
	unsigned int pause = FIRST_PAUSE_US;
	struct otel_keys *keys = data;
	u64 next_search = 0;

	while (!should_stop(keys)) {
		usleep(pause);
		pause = min_t(unsigned int, pause + pause / 8, LAST_PAUSE_US);
		poll_known(keys);

		if (clock_ns(CLOCK_MONOTONIC) >= next_search) {
			u64 cost = clock_ns(CLOCK_THREAD_CPUTIME_ID);

			search(keys);
			cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cost;
			/* Be more eager as long as there is nothing at all. */
			next_search = clock_ns(CLOCK_MONOTONIC) + cost *
				      (pause < LAST_PAUSE_US && list_empty(&keys->publishers) ?
				       2 : SEARCH_SHARE);
		}
	}
	return NULL;
}

static struct user_data_value *find_value(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		struct user_data_desc *desc = evsel->user_data;

		for (u32 i = 0; desc && i < desc->nr_values; i++) {
			if (desc->values[i].type == USER_DATA_TYPE_OTEL)
				return &desc->values[i];
		}
	}
	return NULL;
}

static void *otel_keys__start(struct evlist *evlist, const struct target *target)
{
	struct user_data_value *value = find_value(evlist);
	struct otel_keys *keys = value ? zalloc(sizeof(*keys)) : NULL;
	sigset_t all, old;

	if (!keys)
		return NULL;

	keys->value = value;
	INIT_LIST_HEAD(&keys->publishers);
	mutex_init(&keys->lock);

	if (target->tid)
		user_data_pids__add_list(&keys->roots, target->tid);
	else if (!target__has_cpu(target))
		user_data_pids__add(&keys->roots, evlist__workload_pid(evlist));
	else if (value->program && !access(value->program->path, F_OK))
		keys->exe = value->program->path;

	search(keys);

	/* Signals are for the main thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	keys->running = !pthread_create(&keys->thread, NULL, watch, keys);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return keys;
}

static bool otel_keys__update(void *state)
{
	struct otel_keys *keys = state;
	struct user_data_value *value;
	char numbered[16];
	bool changed;

	mutex_lock(&keys->lock);
	value = keys->value;
	changed = keys->changed;
	keys->changed = false;

	while (changed && value->nr_keys)
		zfree(&value->keys[--value->nr_keys]);

	for (unsigned int i = 0; changed && i < keys->nr_names; i++) {
		snprintf(numbered, sizeof(numbered), "attr_%u", i);
		if (user_data_value__add_key(value, keys->names[i] ?: numbered))
			break;
	}

	mutex_unlock(&keys->lock);
	return changed;
}

static void otel_keys__stop(void *state)
{
	struct publisher *publisher, *next;
	struct otel_keys *keys = state;

	mutex_lock(&keys->lock);
	keys->stop = true;
	mutex_unlock(&keys->lock);
	if (keys->running)
		pthread_join(keys->thread, NULL);

	poll_known(keys);
	otel_keys__update(keys);

	if (keys->schema[0])
		pr_warning("--user-data: the thread context schema '%s' is not a known version.\n"
			   "Do not rely on the values of that process.\n", keys->schema);
	if (keys->conflict)
		pr_warning("--user-data: processes number their OpenTelemetry attributes differently.\n"
			   "Those are called attr_N; record each process apart to have their names.\n");

	list_for_each_entry_safe(publisher, next, &keys->publishers, list) {
		otel_context__exit(&publisher->context);
		free(publisher);
	}

	for (unsigned int i = 0; i < keys->nr_names; i++)
		free(keys->names[i]);

	user_data_pids__exit(&keys->roots);
	mutex_destroy(&keys->lock);
	free(keys);
}

const struct user_data_watcher otel_watcher = {
	.start	= otel_keys__start,
	.update	= otel_keys__update,
	.stop	= otel_keys__stop,
};
